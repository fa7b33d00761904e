import { stringify } from 'yaml';
import { describe as describeError } from '../../lib/aws/errors';
import { Mirror } from '../../lib/deploy/mirror';
import { sha256 } from '../../lib/store/digest';
import { serve } from '../support/server';
import { services } from '../support/services';

const ARCHIVE = 'the archive';
const entry = (version, more) => ({ version, digest: sha256(ARCHIVE), urls: [`web-${version}.tgz`], ...more });
const indexOf = (...web) => ({
  apiVersion: 'v1',
  entries: { a: [entry('9.0.0')], web, 'web-ui': [entry('1.0.0', { urls: ['other'] })] },
  generated: 'now',
});
/** As Helm writes it, with a list's dashes at the depth of its key. */
const written = (index) => stringify(index, { indentSeq: false });

async function site(files) {
  return serve(({ url }, response) => response.writeHead(url in files ? 200 : 404).end(files[url]));
}

async function fetched(chart, aws = services()) {
  const content = { kind: 'chart', name: 'web', version: '1.0.0', ...chart };
  const { key } = await new Mirror({ kind: 'addons', files: [] }, aws).copy(content).catch((error) => {
    throw new Error(describeError(error));
  });
  expect(key).toMatch(/^v1\/nodes\/addons\//);
  return aws.store.objects.get(key).toString();
}

const repositoryOf = async (index, archive = ARCHIVE) =>
  `http://${await site({ '/charts/index.yaml': index, '/charts/web-1.0.0.tgz': archive })}/charts/`;

test.each([
  ["Helm's own layout", written(indexOf(entry('1.1.0', { description: 'a\n\nweb:\n' }), entry('1.0.0')))],
  ['line ends of Windows', written(indexOf(entry('1.0.0'))).replaceAll('\n', '\r\n')],
  ['JSON', JSON.stringify(indexOf(entry('1.0.0')))],
  ['a v before the version, and no digest', written(indexOf({ version: 'v1.0.0', urls: ['web-1.0.0.tgz'] }))],
])('a chart is found in an index with %s', async (_, index) => {
  expect(await fetched({ repository: await repositoryOf(index) })).toBe(ARCHIVE);
});

test('a version is fetched once, whatever the repository makes of it later', async () => {
  const files = { '/index.yaml': written(indexOf(entry('1.0.0'))), '/web-1.0.0.tgz': ARCHIVE };
  const [aws, repository] = [services(), `http://${await site(files)}`];
  await fetched({ repository }, aws);
  delete files['/index.yaml'];
  expect(await fetched({ repository }, aws)).toBe(ARCHIVE);
});

test.each([
  [{ version: '2.0.0' }, ARCHIVE, /Cannot fetch the chart web 2.0.0 from .*: it lacks that version, but has 1.0.0$/],
  [{ name: 'wbe' }, ARCHIVE, /it has no such chart/],
  [{}, 'altered', new RegExp(`its SHA-256 is ${sha256('altered')}`)],
  [{ sha256: sha256('pinned') }, ARCHIVE, new RegExp(`not ${sha256('pinned')}`)],
])('%j with %s is refused', async (chart, archive, message) => {
  const repository = await repositoryOf(written(indexOf(entry('1.0.0'))), archive);
  await expect(fetched({ repository, ...chart })).rejects.toThrow(message);
});

test("a chart is taken from a registry's layer, and an image is refused", async () => {
  const digest = `sha256:${sha256(ARCHIVE)}`;
  const manifest = (mediaType) =>
    JSON.stringify({
      layers: [
        { mediaType: 'provenance', digest: 'sha256:0' },
        { mediaType, digest },
      ],
    });
  const host = await site({
    '/v2/charts/web/manifests/1.0.0_build': manifest('application/vnd.cncf.helm.chart.content.v1.tar+gzip'),
    '/v2/charts/web/manifests/1.0.0': manifest('application/vnd.oci.image.layer.v1.tar+gzip'),
    [`/v2/charts/web/blobs/${digest}`]: ARCHIVE,
  });
  expect(await fetched({ repository: `oci://${host}/charts`, version: '1.0.0+build' })).toBe(ARCHIVE);
  await expect(fetched({ repository: `oci://${host}/charts` })).rejects.toThrow('what has that name is no chart');
});
