/** The APIs that kube-apiserver knows, from what a running one publishes and from what it refuses. */
import { join } from 'node:path';
import type { ObjectShapes } from '../../lib/checks/releases/tables';
import type { Scalar, Shape } from '../../lib/checks/shapes';
import { run, start, stop, until } from '../../lib/rehearsal/processes';
import { bareApiServer, startEtcd, TOKEN } from '../bare-api-server';
import { ask } from './ask';
import { GoProgram } from './go-types';

interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly items?: Schema;
  readonly properties?: Record<string, Schema>;
  readonly additionalProperties?: Schema;
}

interface Operation {
  readonly 'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string };
  readonly parameters?: { name?: string; schema?: Schema }[];
}

interface OpenApi {
  readonly paths: Record<string, { post?: Operation }>;
  readonly definitions: Record<string, Schema>;
}

const FORMATS: Partial<Record<string, Scalar>> = {
  string: 'string',
  boolean: 'boolean',
  double: 'number',
  int32: 'int32',
  int64: 'int64',
  byte: 'bytes',
  'date-time': 'time',
  'int-or-string': 'int-or-string',
};

export async function objectShapes(server: string, etcd: string[]): Promise<ObjectShapes> {
  const usual = await openApiOf(server, etcd);
  const all = await openApiOf(
    server,
    etcd,
    '--runtime-config=api/all=true',
    '--feature-gates=AllAlpha=true,AllBeta=true',
  );

  const shapes: ObjectShapes = { kinds: {}, offByDefault: [], definitions: {} };
  const shapeOf = ({ $ref, type = '', format = type, items, properties, additionalProperties }: Schema): Shape => {
    if ($ref) return define($ref);
    if (items) return [shapeOf(items)];
    if (additionalProperties) return { '*': shapeOf(additionalProperties) };
    if (!properties) return FORMATS[format] ?? 'any';
    return Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, shapeOf(one)]));
  };
  const define = (reference: string): Shape => {
    const full = reference.replace('#/definitions/', '');
    const [name, schema = {}] = [shortName(full), all.definitions[full]];
    // The document calls a quantity a string, though a number will do.
    if (!schema.properties) return name.endsWith('.Quantity') ? 'quantity' : shapeOf(schema);
    if (!(name in shapes.definitions)) {
      // It may contain itself.
      shapes.definitions[name] = {};
      shapes.definitions[name] = shapeOf(schema);
    }
    return `#${name}` as Shape;
  };

  const onByDefault = new Set(creatable(usual).map(({ id }) => id));
  for (const { id, apiVersion, kind, reference } of creatable(all)) {
    (shapes.kinds[apiVersion] ??= {})[kind] = (define(reference) as string).slice(1);
    if (!onByDefault.has(id)) shapes.offByDefault.push(id);
  }
  return shapes;
}

const shortName = (name: string) => name.replace(/^io\.k8s\.(api\.|.*\.pkg\.apis?\.)?/, '');

/** The kinds that can be posted to a path of their own, and not only to a part of another object. */
function creatable({ paths }: OpenApi) {
  return Object.entries(paths).flatMap(([path, { post }]) => {
    const reference = post?.parameters?.find(({ name }) => name === 'body')?.schema?.$ref;
    const type = post?.['x-kubernetes-group-version-kind'];
    if (!reference || !type || path.includes('{name}')) return [];
    const apiVersion = type.group ? `${type.group}/${type.version}` : type.version;
    return { id: `${apiVersion} ${type.kind}`, apiVersion, kind: type.kind, reference };
  });
}

/**
 * The API versions that `--runtime-config` takes. The candidates are those of the packages that the program was built
 * with. It judges them before it reads its authorizers' files, so a missing one ends each try early.
 */
export async function registeredApis(server: string, served: string[]): Promise<string[]> {
  const groups = new Set(['extensions', ...served.flatMap((one) => /^(.+)\//.exec(one)?.[1] ?? [])]);
  const packages = [...new GoProgram(server).structs.keys()].map((name) => /\/apis?\/(\w+)\/(v\d\w*)\./.exec(name));
  const built = [...groups].flatMap((group) =>
    packages.flatMap((found) => (found && found[1] === group.split('.')[0] ? `${group}/${found[2]}` : [])),
  );
  const ending = ['--authorization-mode=ABAC', '--authorization-policy-file=/nonexistent'];

  const registered = [...served];
  const { flags } = bareApiServer();
  for (const apiVersion of new Set(built.filter((one) => !served.includes(one)))) {
    const answer = await ask(server, ...flags, ...ending, `--runtime-config=${apiVersion}=true`);
    if (answer.includes('/nonexistent')) registered.push(apiVersion);
    else if (!answer.includes('not been registered')) throw new Error(`No verdict on ${apiVersion}: ${answer}`);
  }
  return registered.sort();
}

async function openApiOf(server: string, etcd: string[], ...more: string[]): Promise<OpenApi> {
  const { folder, flags } = bareApiServer();
  const started = [await startEtcd(etcd, folder), start([server, ...flags, ...more], join(folder, 'log'))];
  const get = (path: string) => run(['curl', '-fsk', '--oauth2-bearer', TOKEN, `https://127.0.0.1:6443${path}`]);
  try {
    await until('kube-apiserver', () => get('/readyz'));
    return JSON.parse(await get('/openapi/v2')) as OpenApi;
  } finally {
    await Promise.all(started.map(stop));
  }
}
