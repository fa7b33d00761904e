import type { Feature } from '../node-builder';

const CLIENT = 'front-proxy-client';

/** The aggregation layer, through which extension API servers such as metrics-server are reached. */
export const aggregation: Feature = (node) => {
  const client = node.certificate(CLIENT, { authority: 'front-proxy', commonName: CLIENT, usages: ['client'] });
  node.apiServer.flags
    .fix({
      'proxy-client-cert-file': client.certificate,
      'proxy-client-key-file': client.key,
      'requestheader-client-ca-file': node.authority('front-proxy'),
    })
    .list({
      'requestheader-allowed-names': [CLIENT],
      'requestheader-username-headers': ['X-Remote-User'],
      'requestheader-group-headers': ['X-Remote-Group'],
      'requestheader-extra-headers-prefix': ['X-Remote-Extra-'],
    })
    // The API server then dials the extensions' pods directly, so it needs no ClusterIP.
    .suggest({ 'enable-aggregator-routing': true });
};
