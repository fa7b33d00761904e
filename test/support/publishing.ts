import { readFileSync } from 'node:fs';
import { handle } from '../../lib/deploy/resources';
import { writeSeed } from '../../lib/protocol/written-seed';
import { builtPath } from '../../lib/spec/assets';
import { parseRevision } from '../../lib/store/index-format';
import { planOf } from './projects';

const AGENT = 's3://assets/agent.js';

/** Sends the handler the requests of one master, whose downloads are left out. */
export function master(aws, cluster = {}, values = {}) {
  const { kind, protocol, leaves, units, files } = planOf({ artifacts: { mirrorImages: false }, ...cluster }).masters;
  const seed = { kind, protocol, leaves, units, files: files.filter(({ content }) => content.kind !== 'download') };
  return slotOf(aws, writeSeed(seed), values);
}

/** The same for any seed, given as the JSON of its asset. */
export function slotOf(aws, json, values = {}) {
  const uri = `s3://assets/${aws.outside.size}`;
  aws.outside.set(uri, json).set(AGENT, readFileSync(builtPath('agent.js')));
  const ResourceProperties = {
    Seed: uri,
    Agent: AGENT,
    Slot: 'master-0',
    Values: new Proxy(values, { get: (given, name) => given[name] ?? '10.0.0.4' }),
  };
  const send = async (ResourceType, RequestType = 'Create', rest = {}) =>
    (await handle({ RequestType, ResourceType, ResourceProperties, LogicalResourceId: 'Revision', ...rest }, aws))
      .PhysicalResourceId;
  return {
    revision: (...args) => send('Custom::KubeseedRevision', ...args),
    live: () => send('Custom::KubeseedLiveFiles'),
  };
}

export const text = ({ store }, key) => store.objects.get(key).toString();
export const fileIn = (aws, digest, path) =>
  text(aws, parseRevision(text(aws, `v1/nodes/masters/revisions/${digest}`)).get(path).key);
export const liveFile = (aws, set, path) =>
  Buffer.from(
    new RegExp(`base64:(\\S*) ${path}\n`).exec(text(aws, `v1/nodes/masters/live/master-0/${set}`))[1],
    'base64',
  ).toString();
