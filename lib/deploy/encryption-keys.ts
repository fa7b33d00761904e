import { bytes, bytesOf, documentOf } from '../protocol/content';
import { encryptionKeyOf } from '../protocol/generations';
import { selectMappings } from '../spec/data';
import type { LiveFile } from '../store/index-format';
import type { Credentials } from './credentials';

/**
 * The generated EncryptionConfiguration with every generation of its key, of which the plan knows only the first. An
 * old generation writes nothing, but it stays, because a backup from its time needs it.
 */
export async function withEncryptionKeys(files: LiveFile[], credentials: Credentials): Promise<LiveFile[]> {
  const named = (await credentials.encryptionGenerations()).map(encryptionKeyOf);
  const keys = await Promise.all(
    named.map(async ({ name, secretName }) => ({ name, secret: await credentials.secret(secretName) })),
  );
  return files.map((file) => {
    const configuration = documentOf(bytes(file.bytes));
    for (const provider of selectMappings(configuration, 'resources.*.providers.*.secretbox'))
      Object.assign(provider, { keys });
    return { ...file, bytes: bytesOf({ kind: 'yaml', documents: [configuration] }) };
  });
}
