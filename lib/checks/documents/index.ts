import type { Need } from '../../plan/needs';
import { documentOf, isInline, parseContent, rawTextOf, textOf } from '../../protocol/content';
import { isManifest } from '../../protocol/conventions';
import type { Content } from '../../protocol/seed';
import { isMapping, selectStrings } from '../../spec/data';
import { YamlError } from '../../spec/yaml';
import type { Consumer, NodeView } from '../node-view';
import { type DocumentKind, Judge } from './judge';
import { kindOf } from './kinds';
import { judgeCertificates, judgePair, judgePublicKeys, judgeRoots } from './pem';
import { judgeManifestText, judgeText } from './text';
import { judgeTokens } from './tokens';

const ROOTS = /ca-?file$|certificate-authority$|caBundle$/i;
const CERTIFICATE = /cert-?file$|client-?cert(ificate)?$/i;

/** Checks that each file which a component reads as it starts is one that it will accept. */
export function checkDocuments(node: NodeView): void {
  for (const consumer of node.consumers) {
    for (const need of consumer.needs) {
      const file = need.use === 'file' && node.fileAt(consumer.container?.hostPathOf(need.path) ?? need.path);
      if (file) judgeFile(new Judge(file, node, consumer), consumer, need);
    }
  }
  for (const file of node.plan.files.filter(({ origin }) => origin.key[0] === 'trustedCaFiles')) {
    const bundle = textOf(file.content);
    if (bundle) judgeRoots(new Judge(file, node), bundle);
  }
  for (const file of node.plan.files.filter(({ path }) => isManifest(path))) judgeManifestText(new Judge(file, node));
}

function judgeFile(judge: Judge, consumer: Consumer, { path, field, flag }: Need): void {
  const { content } = judge.file;
  if (!isInline(content)) {
    if (content.kind !== 'unreadable')
      judge.report('not-checked', `is only read at deploy, so what ${consumer.name} makes of it is not checked`);
    return;
  }

  const text = textFor(consumer, content) ?? '';
  const kind = kindOf(consumer.name, field);
  if (kind) {
    judgeDocument(judge, kind);
  } else if (ROOTS.test(field)) {
    judgeRoots(judge, text);
  } else if (CERTIFICATE.test(field)) {
    judgeCertificates(judge, text);
  } else if (field === 'tls-sni-cert-key' && flag.value.startsWith(`${path},`)) {
    const key = judge.fileOf(flag.value.split(/[,:]/)[1] ?? '');
    judgePair(judge, text, key && textFor(consumer, key.content));
  } else if (field === 'token-auth-file') {
    judgeTokens(judge, text);
  } else if (consumer.isOurs && field === 'service-account-key-file') {
    judgePublicKeys(judge, text);
  } else if (field === 'plugins.*.path') {
    // Of the plugins that read a file of their own, only PodSecurity is strict.
    const pluginKind = selectStrings(documentOf(content), 'kind')[0] ?? '';
    judgeText(judge, { kind: pluginKind, lenient: pluginKind !== 'PodSecurityConfiguration' });
  }

  // Programs pair --NAME-cert-file with --NAME-key-file or --NAME-private-key-file.
  const stem = /^(.*)cert-?file$/.exec(field)?.[1];
  const keyFlag = consumer.flags.find(
    ({ name }) => stem !== undefined && new RegExp(`^${stem}(private-)?key-?file$`).test(name),
  );
  const key = keyFlag && judge.fileOf(keyFlag.value);
  if (key) judgePair(judge, text, textFor(consumer, key.content));
}

/**
 * A file's text as its reader would decode it. Our programs are written in Go. What the user's own can read is not
 * known, so they get the benefit of the doubt.
 */
function textFor({ isOurs }: Consumer, content: Content): string | undefined {
  return isOurs ? rawTextOf(content) : textOf(content)?.replace(/^[ \t]+/gm, '');
}

function judgeDocument(judge: Judge, kind: DocumentKind): void {
  const documents = parseContent(judge.file.content) ?? [];
  if (documents instanceof YamlError) {
    judge.invalid(`${documents.message.replace(/\.$/, '')} (at ${documents.position})`);
  } else if (isMapping(documents[0])) {
    judgeText(judge, kind);
    judge.document(documents[0], kind);
  } else {
    judge.invalid(`holds no ${kind.kind}. Write one`);
  }
}
