import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { toXml } from '../../lib/rehearsal/aws/protocol';

const PAGE = 2;
const digest = (algorithm, bytes, encoding) => createHash(algorithm).update(bytes).digest(encoding);
const tagOf = (bytes) => `"${digest('md5', bytes, 'hex')}"`;

/** S3 with one bucket, `store`. It holds a write to its conditions and checksums, and lists two entries at a time. */
export class S3 {
  objects = new Map();
  /** Gives a status and a code, if the request is to fail with them. */
  failure = () => undefined;

  listener = async (request, response) => {
    const body = await buffer(request);
    const [status, content, headers] = this.answer(request, body);
    const isError = status >= 400;
    response.writeHead(status, headers).end(isError ? toXml({ Error: { Code: content, Message: content } }) : content);
  };

  answer(request, body) {
    const { method, headers } = request;
    const { pathname, searchParams } = new URL(request.url, 'http://s3');
    const [, bucket, key] = /^\/([^/]*)\/?(.*)/.exec(decodeURIComponent(pathname));
    const failure = this.failure(request);
    if (failure) return failure;
    if (!headers.authorization?.includes('/s3/aws4_request')) return [403, 'AccessDenied'];
    if (bucket !== 'store') return [404, 'NoSuchBucket'];

    if (method === 'GET' && searchParams.get('list-type') === '2') return this.list(Object.fromEntries(searchParams));
    if (method === 'PUT') return this.put(key, headers, body);
    if (method === 'DELETE') {
      this.objects.delete(key);
      return [204];
    }
    const found = this.objects.get(key);
    return found ? [200, found, { etag: tagOf(found), 'content-length': found.length }] : [404, 'NoSuchKey'];
  }

  put(key, headers, body) {
    if (!headers['content-length']) return [411, 'MissingContentLength'];
    const crc = Buffer.from(crc32(body).toString(16).padStart(8, '0'), 'hex').toString('base64');
    for (const [name, actual] of Object.entries({ sha256: digest('sha256', body, 'base64'), crc32: crc }))
      if ((headers[`x-amz-checksum-${name}`] ?? actual) !== actual) return [400, 'BadDigest'];

    const found = this.objects.get(key);
    const { 'if-none-match': ifNone, 'if-match': ifMatch } = headers;
    if (ifNone && ifNone !== '*') return [501, 'NotImplemented'];
    if (ifMatch && !found) return [404, 'NoSuchKey'];
    if ((ifNone && found) || (ifMatch && ifMatch !== tagOf(found))) return [412, 'PreconditionFailed'];
    this.objects.set(key, body);
    return [200, '', { etag: tagOf(body) }];
  }

  list({ prefix = '', delimiter, 'continuation-token': token = '0' }) {
    const folderOf = (key) => delimiter && key.slice(0, key.indexOf(delimiter, prefix.length) + 1);
    const keys = [...this.objects.keys()].filter((key) => key.startsWith(prefix)).sort();
    const entries = [...new Set(keys.map((key) => folderOf(key) || key))];
    const next = Number(token) + PAGE;
    const page = entries.slice(Number(token), next);
    const ListBucketResult = {
      IsTruncated: next < entries.length,
      NextContinuationToken: next < entries.length ? next : undefined,
      Contents: page.filter((entry) => !folderOf(entry)).map((Key) => ({ Key })),
      CommonPrefixes: page.filter(folderOf).map((Prefix) => ({ Prefix })),
    };
    return [200, toXml({ ListBucketResult })];
  }
}
