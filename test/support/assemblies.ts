/** Takes a stack through synth and the deploy handler, as far as the files that its nodes would get. */
import { App } from 'aws-cdk-lib';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { handle } from '../../lib/deploy/resources';
import { evaluate } from '../../lib/rehearsal/stack/intrinsics';
import { sha256 } from '../../lib/store/digest';
import { parseLiveSet, parseRevision } from '../../lib/store/index-format';
import { folderOf, keys } from '../../lib/store/keys';
import { services } from './services';
import { resources } from './stacks';

/** A deploy's services, with a store that throws before the handler would fetch anything from outside. */
export function offlineServices() {
  const aws = services();
  const get = aws.store.get.bind(aws.store);
  aws.store.get = async (key) => {
    const found = await get(key);
    if (!found && key.startsWith(keys.memo('')))
      throw new Error('The handler wants a source that the seed does not name');
    return found;
  };
  return aws;
}

/** Each revision, add-on and live-files resource of a stack, with its seed. `references` gives the value of a `Ref`. */
export function seedRequests(stack, references = {}) {
  const scope = { ref: (name) => references[name] ?? name, attribute: (name, field) => `${name}.${field}` };
  const all = Object.entries(resources(stack));
  return all
    .filter(([, { Type }]) => /^Custom::Kubeseed(Revision|LiveFiles|Addon)$/.test(Type))
    .map(([id, { Type, Properties }]) => {
      // An add-on is published as a revision is, and no master is here to apply it.
      const { Seed, Name, Slot = Name, Values } = evaluate(Properties, scope);
      const type = Name ? 'Custom::KubeseedRevision' : Type;
      const seed = JSON.parse(readFileSync(join(App.of(stack).outdir, `asset.${Seed.split('/').pop()}`), 'utf8'));
      // These are large, and no option's text is in them.
      seed.files = seed.files.filter(({ path, content }) => content.kind !== 'download' && !path.endsWith('/agent.js'));
      return { id, type, seed, Slot, Values };
    });
}

/** Sends one request, and gives back the resource's physical ID. */
export async function publish(aws, request) {
  return (await answerTo(aws, request)).PhysicalResourceId;
}

export function answerTo(aws, { id, type, seed, Slot, Values }) {
  const Seed = `s3://assets/${aws.outside.size}`;
  aws.outside.set(Seed, JSON.stringify(seed));
  rememberSources(aws, seed, Values);
  const request = { RequestType: 'Update', ResourceType: type, LogicalResourceId: id };
  return handle({ ...request, ResourceProperties: { Seed, Slot, Values } }, aws);
}

/** Sends the requests. Gives back each revision as `KIND/SLOT`, with its digest and every file that it leads to. */
export async function publishAll(aws, requests) {
  const published = [];
  for (const request of requests) {
    const physicalId = await publish(aws, request);
    if (request.type.endsWith('Revision')) published.push([folderOf(request.seed), request.Slot, physicalId]);
  }
  return Object.fromEntries(
    published.map(([kind, slot, digest]) => [`${kind}/${slot}`, { digest, files: filesOf(aws, kind, digest) }]),
  );
}

function filesOf({ store }, kind, digest) {
  const read = (key) => store.objects.get(key).toString();
  const index = read(keys.revision(kind, digest));
  const live = [...index.matchAll(/^live (.*)$/gm)].flatMap(([, key]) => parseLiveSet(read(key)));
  return Object.fromEntries([
    ...[...parseRevision(index)].map(([path, { key }]) => [path, read(key)]),
    ...live.map(({ path, bytes }) => [path, bytes.toString()]),
  ]);
}

/** As if an earlier deploy had fetched each image, object, secret and chart. The content of each is its own address. */
function rememberSources({ store }, seed, values) {
  const [kind, { files }] = [folderOf(seed), seed];
  const filled = (text) =>
    text.replace(/<kubeseed:(value|text):([^>]+)>/g, (_, type, name) =>
      type === 'text' ? '<kubeseed:' : values[name],
    );
  for (const { content } of files.filter((file) => ['image', 's3', 'secret', 'chart'].includes(file.content.kind))) {
    const address = filled(content.reference ?? content.uri ?? content.arn ?? content.repository);
    const hash = sha256(address);
    const rest = content.kind === 'chart' ? [content.name, content.version, ''] : [content.version];
    const [question, answer, key] =
      content.kind === 'image'
        ? [
            ['image', address, content.architecture],
            { name: address, digest: 'sha256:0', sha256: hash },
            keys.artifact(hash),
          ]
        : [[kind, content.kind, address, ...rest.map(filled)], hash, keys.object(kind, hash)];
    store.objects.set(keys.memo(sha256(JSON.stringify(question))), Buffer.from(JSON.stringify(answer)));
    store.objects.set(key, Buffer.from(address));
  }
}
