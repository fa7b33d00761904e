import { fromInstanceMetadata } from '@smithy/credential-provider-imds';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { fact } from './node';

export function instanceCredentials() {
  return fromInstanceMetadata({ timeout: 2000, maxRetries: 2, ec2MetadataV1Disabled: true });
}

export function endpointOf(service: string): string {
  const override = process.env[`AWS_ENDPOINT_URL_${service.toUpperCase()}`] ?? process.env.AWS_ENDPOINT_URL;
  return override ?? `https://${service}.${fact('REGION')}.${fact('URL_SUFFIX')}`;
}

/** Settings for an SDK client: the instance's own role, and the proxy, which the SDK does not read by itself. */
export function clientSettings(service: string) {
  const proxy = getProxyForUrl(endpointOf(service));
  return {
    region: fact('REGION'),
    credentials: instanceCredentials(),
    requestHandler: {
      connectionTimeout: 5000,
      socketTimeout: 15_000,
      ...(proxy && { httpsAgent: new HttpsProxyAgent(proxy) }),
    },
  };
}
