/** Speaks to jsii's runtime as Python's `jsii` package does: in lines of JSON, on a child process's pipes. */
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { run } from '../../lib/rehearsal/processes';
import { project } from '../support/projects';

/** Its tarball holds the whole program, as Python's package does. */
const RUNTIME = '@jsii/runtime@1.140.0';
const LIBRARIES = ['constructs', 'aws-cdk-lib'];

const manifestOf = (name) => JSON.parse(readFileSync(join('node_modules', name, 'package.json'), 'utf8'));

/** A struct as Python sends it. */
export const struct = (fqn, data) => ({ '$jsii.struct': { fqn, data } });
export const map = (entries) => ({ '$jsii.map': entries });

export async function startRuntime(tarball) {
  const cwd = project();
  await run(['npm', 'pack', RUNTIME, '--prefer-offline'], { cwd });
  await run(['tar', '--extract', `--file=${readdirSync(cwd)[0]}`], { cwd });
  const command = ['--map-root-user', '--net', process.execPath, 'package/webpack/bin/jsii-runtime.js'];
  const env = {
    PATH: process.env.PATH,
    JSII_RUNTIME_PACKAGE_CACHE: 'disabled',
    JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: '20',
  };
  const child = spawn('unshare', command, { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  await lines.next(); // Its greeting.

  async function ask(request) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { ok, error } = JSON.parse((await lines.next()).value);
    if (error) throw new Error(error);
    return ok;
  }

  const { dependencies, bundleDependencies } = manifestOf('aws-cdk-lib');
  for (const name of [...Object.keys(dependencies).filter((one) => !bundleDependencies.includes(one)), ...LIBRARIES]) {
    const packed = join(cwd, `${name.replace('/', '-')}.tar`);
    await run([
      'tar',
      '--create',
      `--file=${packed}`,
      '--transform=s,^\\.,package,S',
      '-C',
      resolve('node_modules', name),
      '.',
    ]);
    await ask({ api: 'load', name, version: manifestOf(name).version, tarball: packed });
  }
  await ask({ api: 'load', name: 'cdk-kubeseed', version: manifestOf('..').version, tarball });

  return {
    create: (fqn, ...args) => ask({ api: 'create', fqn, args }),
    call: async (objref, method, ...args) => (await ask({ api: 'invoke', objref, method, args })).result,
    callStatic: async (fqn, method, ...args) => (await ask({ api: 'sinvoke', fqn, method, args })).result,
    get: async (objref, property) => (await ask({ api: 'get', objref, property })).value,
    stop: () => child.stdin.end('{"exit":0}\n'),
  };
}
