import type { ChildProcess } from 'node:child_process';
import { Resolver } from 'node:dns/promises';
import { join } from 'node:path';
import { start, until } from '../processes';
import { DOWNLOADS_HOST, SERVICE_ADDRESS } from '../site';
import { writeTree } from './machine-image';

/** The VPC's name server, for pods, which do not read a guest's hosts file. It knows that file's names and no other. */
export async function startNameServer(coreDns: string, hostsFile: string, folder: string): Promise<ChildProcess> {
  writeTree(folder, {
    Corefile: `. {
      bind ${SERVICE_ADDRESS}
      hosts ${hostsFile} {
        reload 1s
        fallthrough
      }
      file ${join(folder, 'empty.zone')}
    }`,
    'empty.zone': '. 1 IN SOA rehearsal.test. rehearsal.test. 1 1 1 1 1\n',
  });
  const server = start([coreDns, '-conf', join(folder, 'Corefile')], join(folder, 'name-server.log'));
  const resolver = new Resolver();
  resolver.setServers([SERVICE_ADDRESS]);
  await until('the name server', () => resolver.resolve4(DOWNLOADS_HOST), 30);
  return server;
}
