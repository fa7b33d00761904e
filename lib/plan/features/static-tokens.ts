import { text } from '../../protocol/content';
import { numbered, validGenerations } from '../../protocol/generations';
import { placeholder } from '../../spec/placeholders';
import type { Feature } from '../node-builder';
import { wanted } from '../rotation';

export const staticTokens: Feature = (node) => {
  const { staticTokens: tokens = [] } = node.spec.authentication;
  if (tokens.length === 0) return;

  const rows = validGenerations(wanted(node.spec, 'staticTokens')).flatMap((generation) =>
    tokens.map(({ user, groups = [] }) => {
      const token = placeholder('secret', `${numbered('static-tokens', generation)}/${storeName(user)}`);
      return `${[token, user, user, ...(groups.length > 0 ? [`"${groups.join(',')}"`] : [])].join(',')}\n`;
    }),
  );
  const file = node.addFile('/etc/kubernetes/known_tokens.csv', text(rows.join('')));
  node.apiServer.flags.option('token-auth-file', file, ['authentication', 'staticTokens']);
};

/** The store's keys take few characters; each other byte becomes `_` and its hex code. */
function storeName(user: string): string {
  return user.replace(/^\.|[^a-zA-Z0-9.-]/gu, (char) => Buffer.from(char).toString('hex').replace(/../g, '_$&'));
}
