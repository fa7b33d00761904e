import { text } from '../../protocol/content';
import { placeholder } from '../../spec/placeholders';
import type { Feature } from '../node-builder';

export const staticTokens: Feature = (node) => {
  const { staticTokens: tokens = [] } = node.spec.authentication;
  if (tokens.length === 0) return;

  const rows = tokens.map(({ user, groups = [] }) => {
    const token = placeholder('secret', `static-tokens/${storeName(user)}`);
    return `${[token, user, user, ...(groups.length > 0 ? [`"${groups.join(',')}"`] : [])].join(',')}\n`;
  });
  const file = node.addFile('/etc/kubernetes/known_tokens.csv', text(rows.join('')));
  node.apiServer.flags.option('token-auth-file', file, ['authentication', 'staticTokens']);
};

/** The store's keys take few characters; each other byte becomes `_` and its hex code. */
function storeName(user: string): string {
  return user.replace(/^\.|[^a-zA-Z0-9.-]/gu, (char) => Buffer.from(char).toString('hex').replace(/../g, '_$&'));
}
