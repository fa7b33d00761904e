import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { ACCOUNT, REGION } from '../../lib/rehearsal/site';
import { builtPath } from '../../lib/spec/assets';
import { writeTree } from '../../lib/rehearsal/machine/machine-image';

export const EVERY_RIGHT = [{ Effect: 'Allow', Action: '*', Resource: '*' }];

let serial = 0;

/** Someone at a terminal beside the cluster's file, with an AWS profile called `ops` that has these rights. */
export function operator(rehearsal, statements = EVERY_RIGHT, cli = builtPath('kubeseed.js')) {
  const roleArn = `arn:aws:iam::${ACCOUNT}:role/Operator${serial++}`;
  rehearsal.iam.setPolicy(roleArn, [roleArn], statements);
  const { accessKeyId, secretAccessKey, sessionToken } = rehearsal.iam.assumeRole(roleArn, 'laptop');
  const home = mkdtempSync(join(rehearsal.folder, 'home-'));
  writeTree(home, {
    'cluster.yaml': 'name: demo\n',
    '.aws/config': `[profile ops]\nregion = ${REGION}\n`,
    '.aws/credentials': `[ops]\naws_access_key_id = ${accessKeyId}\naws_secret_access_key = ${secretAccessKey}\naws_session_token = ${sessionToken}\n`,
  });
  const env = {
    HOME: home,
    PATH: `${home}:${rehearsal.tools.kubernetes}:/usr/bin:/bin`,
    AWS_PROFILE: 'ops',
    AWS_EC2_METADATA_DISABLED: 'true',
    NODE_EXTRA_CA_CERTS: join(rehearsal.folder, 'ca.crt'),
  };

  const start = (program, args, input = '') => {
    let child;
    const done = new Promise((resolve) => {
      child = execFile(program, args, { env, cwd: home }, (error, stdout, stderr) =>
        resolve({ status: error ? error.code : 0, stdout, stderr }),
      );
      child.stdin.end(input);
    });
    return Object.assign(done, { child });
  };
  const typing = (input, ...args) => start(process.execPath, [cli, ...args], input);
  const run = (...args) => typing('', ...args);
  const json = async (...args) => {
    const { status, stdout, stderr } = await run(...args, '--json');
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  };
  return { home, env, run, typing, json, kubectl: (...args) => start('kubectl', args) };
}
