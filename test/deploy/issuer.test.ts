import { describe as describeError } from '../../lib/aws/errors';
import { within } from '../../lib/aws/retry';
import { handle } from '../../lib/deploy/resources';
import { serve } from '../support/server';
import { services } from '../support/services';

/** A bucket, and a site in front of it. `answer` may spoil what that serves. */
async function site(answer = (document) => document) {
  const [aws, objects] = [services(), new Map()];
  Object.assign(aws.sources, {
    putDocument: async (uri, document) => void objects.set(uri, document),
    deleteDocument: async (uri) => void objects.delete(uri),
  });
  const host = await serve(({ url }, response) => {
    const document = answer(objects.get(`s3://oidc${url}`));
    response.writeHead(document ? 200 : 403).end(JSON.stringify(document));
  });
  const send = (RequestType, IsOurs = 'true') => {
    const ResourceProperties = { Issuer: `http://${host}/prod`, Folder: 's3://oidc/prod', IsOurs };
    return handle({ RequestType, ResourceType: 'Custom::KubeseedIssuer', ResourceProperties }, aws);
  };
  return { objects, send };
}

test('it ends only once both documents are served, and they hold no private part of the key', async () => {
  let requests = 0;
  const { objects, send } = await site((document) => ++requests > 1 && document);
  await send('Create');
  expect(requests).toBe(3);
  expect(Object.keys(objects.get('s3://oidc/prod/openid/v1/jwks').keys[0]).sort()).toEqual([
    'alg',
    'e',
    'kid',
    'kty',
    'n',
    'use',
  ]);
});

test("a URL that serves another cluster's keys fails the deploy", async () => {
  const { send } = await site(() => ({ keys: [] }));
  expect(await within(10_500, () => send('Create')).catch(describeError)).toMatch(
    /prod\/openid\/v1\/jwks does not serve s3:\/\/oidc\/prod\/openid\/v1\/jwks: it has another document/,
  );
});

test("the documents are deleted from our bucket, and not from the user's", async () => {
  const { objects, send } = await site();
  await send('Create');
  await send('Delete', 'false');
  expect(objects.size).toBe(2);
  await send('Delete');
  expect(objects.size).toBe(0);
});
