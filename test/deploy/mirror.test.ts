import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { extract, pack } from 'tar-stream';
import { describe as describeError } from '../../lib/aws/errors';
import { Mirror } from '../../lib/deploy/mirror';
import { sha256 } from '../../lib/store/digest';
import { MINUTE, skipPauses } from '../support/clock';
import { serve } from '../support/server';
import { services } from '../support/services';

/** A tar.xz with release/bin/node in it, which holds "tool". */
const XZ = Buffer.from(
  '/Td6WFoAAATm1rRGAgAhARYAAAB0L+Wj4Cf/AGtdADkZSdrpOaPtMnZApgrjE5SR8BM+Yxb4yUqbxzEH6aapR5EMTJVQANfv4Ww/JOLSz+9tQSJXw8jWWNNUWoNqJhSrN8H/jJ2vUAbV0fxPP5GgUUs+agYWZFID/4PZv4G1ayn7eaAukDaiXkQAAADtcbEqViIOCAABhwGAUAAAhkFlfLHEZ/sCAAAAAARZWg==',
  'base64',
);

function tar(files) {
  const archive = pack();
  for (const [name, text] of Object.entries(files)) archive.entry({ name }, text);
  archive.finalize();
  return buffer(archive);
}

async function copy(aws, content) {
  const { key } = await new Mirror({ kind: 'masters', files: [{ content }] }, aws).copy(content).catch((error) => {
    throw new Error(describeError(error));
  });
  return aws.store.objects.get(key);
}

async function download(body, rest = {}) {
  return {
    kind: 'download',
    url: `http://${await serve((_, response) => response.end(body))}/file?signature=hunter2`,
    sha256: sha256(body),
    ...rest,
  };
}

describe('a download', () => {
  const FILES = { 'release/README': 'words', 'release/bin/node': 'tool' };

  test.each([
    ['tar', () => tar(FILES)],
    ['tar.gz', async () => gzipSync(await tar(FILES))],
    ['tar.xz', () => XZ],
  ])('is unpacked from a %s', async (_, archive) => {
    expect(String(await copy(services(), await download(await archive(), { member: 'node' })))).toBe('tool');
  });

  test('without its member is refused', async () => {
    await expect(copy(services(), await download(await tar(FILES), { member: 'etcd' }))).rejects.toThrow(
      'The archive has no etcd',
    );
  });

  test('with another hash stores nothing, and the message leaves out the query', async () => {
    const aws = services();
    await expect(copy(aws, await download('evil', { sha256: sha256('good') }))).rejects.toThrow(
      `/file: its SHA-256 is ${sha256('evil')}`,
    );
    expect(aws.store.objects.size).toBe(0);
  });

  test('is tried again after a server error, and never once it is in the store', async () => {
    const aws = services();
    let requests = 0;
    const host = await serve((_, response) => response.writeHead(++requests === 1 ? 503 : 200).end('tool'));
    const content = { kind: 'download', url: `http://${host}/file`, sha256: sha256('tool') };
    expect([String(await copy(aws, content)), String(await copy(aws, content)), requests]).toEqual(['tool', 'tool', 2]);
  });
});

describe('a download that is throttled', () => {
  /** `answer` gives the headers of a 429, or nothing for the file. */
  async function throttled(answer) {
    const elapsed = skipPauses();
    const times = [];
    const host = await serve((_, response) => {
      const headers = answer(elapsed(), times.push(elapsed()));
      response.writeHead(headers ? 429 : 200, headers || {}).end('tool');
    });
    const content = { kind: 'download', url: `http://${host}/file`, sha256: sha256('tool') };
    return { times, copied: copy(services(), content).then(String) };
  }

  test('is tried for minutes, and not hammered', async () => {
    const { times, copied } = await throttled((ms) => ms < 8 * MINUTE && {});
    expect(await copied).toBe('tool');
    expect(times.length).toBeLessThan(80);
  });

  test('is given up after ten minutes, with the way out', async () => {
    const { times, copied } = await throttled(() => ({}));
    await expect(copied).rejects.toThrow(/\/file: the server answered 429.* deploy again later/);
    expect(times.at(-1)).toBe(10 * MINUTE);
  });

  test.each([
    ['seconds', () => '90', 90_000],
    ['a date', () => new Date(Date.now() + 91_000).toUTCString(), 90_000],
    ['a date in the past', () => new Date(0).toUTCString(), 0],
    ['nonsense', () => 'soon', 0],
  ])('waits as Retry-After asks with %s', async (_, header, ms) => {
    const { times, copied } = await throttled((_, count) => count === 1 && { 'retry-after': header() });
    expect(await copied).toBe('tool');
    expect(times[1]).toBeGreaterThan(ms);
    expect(times[1]).toBeLessThanOrEqual(ms + 2000);
  });

  test('fails at once if the server asks for longer than a deploy can wait', async () => {
    const { times, copied } = await throttled(() => ({ 'retry-after': '21600' }));
    await expect(copied).rejects.toThrow('deploy again in 21600 s');
    expect(times).toEqual([0]);
  });
});

test.each([403, 404])('a download that is answered %s is not tried again', async (status) => {
  const elapsed = skipPauses();
  const url = `http://${await serve((_, response) => response.writeHead(status).end())}/file`;
  await expect(copy(services(), { kind: 'download', url, sha256: sha256('') })).rejects.toThrow(`answered ${status}`);
  expect(elapsed()).toBe(0);
});

describe('an image', () => {
  /** A registry that wants an anonymous token, and keeps its blobs on another host, as the public ones do. */
  async function registry(refusalOf = () => undefined) {
    const blobs = new Map();
    const put = (mediaType, data) => {
      const body = typeof data === 'string' ? data : JSON.stringify(data);
      blobs.set(`sha256:${sha256(body)}`, { mediaType, body });
      return { mediaType, digest: `sha256:${sha256(body)}`, size: body.length };
    };
    const publish = (layer) => {
      const manifests = ['arm64', 'amd64'].map((architecture) => ({
        ...put('application/vnd.docker.distribution.manifest.v2+json', {
          config: put('config', { architecture }),
          layers: [put('layer', `${layer} ${architecture}`)],
        }),
        platform: { os: 'linux', architecture },
      }));
      blobs.set('1', blobs.get(put('application/vnd.docker.distribution.manifest.list.v2+json', { manifests }).digest));
    };
    const storage = await serve(({ url, headers }, response) =>
      response.writeHead(headers.authorization ? 400 : 200).end(blobs.get(url.slice(1)).body),
    );
    const host = await serve(({ url, headers }, response) => {
      const [, kind, name] = /^\/v2\/team\/app\/(\w+)\/(.*)/.exec(url) ?? [];
      const refusal = refusalOf(url);
      if (refusal) response.writeHead(refusal).end();
      else if (url === '/token?service=here&scope=repository%3Ateam%2Fapp%3Apull') response.end('{"token":"t"}');
      else if (headers.authorization !== 'Bearer t')
        response.writeHead(401, { 'www-authenticate': `Bearer realm="http://${host}/token",service="here"` }).end();
      else if (kind === 'blobs') response.writeHead(307, { location: `http://${storage}/${name}` }).end();
      else response.writeHead(200, { 'content-type': blobs.get(name).mediaType }).end(blobs.get(name).body);
    });
    publish('first');
    return { blobs, publish, content: { kind: 'image', reference: `${host}/team/app:1`, architecture: 'amd64' } };
  }

  async function entriesOf(archive) {
    const entries = {};
    const reader = extract();
    reader.end(archive);
    for await (const entry of reader) entries[entry.header.name] = String(await buffer(entry));
    return entries;
  }

  test("becomes an OCI archive of the node's architecture, under its own name", async () => {
    const { content } = await registry();
    const entries = await entriesOf(await copy(services(), content));
    expect(JSON.parse(entries['index.json']).manifests).toMatchObject([
      { annotations: { 'io.containerd.image.name': content.reference } },
    ]);
    expect(entries[`blobs/sha256/${sha256('first amd64')}`]).toBe('first amd64');
    expect(Object.values(entries).join()).not.toContain('arm64');
  });

  test.each(['/token', '/manifests/', '/blobs/'])('arrives although %s is throttled for minutes', async (path) => {
    const elapsed = skipPauses();
    const { content } = await registry((url) => url.includes(path) && elapsed() < 5 * MINUTE && 429);
    expect(Object.values(await entriesOf(await copy(services(), content)))).toContain('first amd64');
  });

  test('that a public registry forbids is refused at once', async () => {
    const elapsed = skipPauses();
    await expect(copy(services(), (await registry(() => 403)).content)).rejects.toThrow('answered 403');
    expect(elapsed()).toBe(0);
  });

  describe('in ECR', () => {
    const ECR = '111122223333.dkr.ecr.eu-west-1.amazonaws.com';

    /** Leads every request to the registry on loopback, which stands in for ECR. */
    async function fromEcr(refusalOf, ecrLogin = async () => 'Bearer t') {
      const { content } = await registry(refusalOf);
      const [host] = content.reference.split('/');
      const realFetch = fetch;
      jest
        .spyOn(globalThis, 'fetch')
        .mockImplementation((url, options) => realFetch(`http://${host}${new URL(url).pathname}`, options));
      const aws = services();
      aws.sources.ecrLogin = ecrLogin;
      return copy(aws, { ...content, reference: `${ECR}/team/app:1` });
    }

    test('arrives although the right to pull takes almost two minutes to hold', async () => {
      const elapsed = skipPauses();
      const archive = await fromEcr(() => elapsed() < 119_000 && 403);
      expect(Object.values(await entriesOf(archive))).toContain('first amd64');
    });

    test('is refused after two minutes without that right', async () => {
      const elapsed = skipPauses();
      await expect(fromEcr(() => 403)).rejects.toThrow("ECR answered 403. The repository's policy");
      expect(elapsed()).toBe(2 * MINUTE);
    });

    test('does not repeat a login that has used up its own patience', async () => {
      skipPauses();
      const ecrLogin = jest.fn().mockRejectedValue(new Error('Cannot read an ECR token'));
      await expect(fromEcr(undefined, ecrLogin)).rejects.toThrow('Cannot read an ECR token');
      expect(ecrLogin).toHaveBeenCalledTimes(1);
    });
  });

  test('keeps the digest that its tag had', async () => {
    const [aws, { content, publish }] = [services(), await registry()];
    const first = await copy(aws, content);
    publish('second');
    expect(await copy(aws, content)).toEqual(first);
  });

  test('with a damaged layer, or for another architecture, is refused', async () => {
    const { content, blobs } = await registry();
    await expect(copy(services(), { ...content, architecture: 's390x' })).rejects.toThrow('is not built for s390x');
    blobs.get(`sha256:${sha256('first amd64')}`).body = 'evil';
    await expect(copy(services(), content)).rejects.toThrow(`Cannot mirror ${content.reference}: its SHA-256 is`);
  });
});
