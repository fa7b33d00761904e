/** What makes a cluster's tokens known to IAM. */
import { randomBytes } from 'node:crypto';
import { CLOUDFRONT_DOMAIN } from '../../aws/cloudfront';
import { description, harmless, labels, only, used } from '../vocabulary';
import { inPlace, type Providers } from './provider';

interface Distribution {
  readonly DistributionConfig: { readonly Origins: [{ DomainName: string; OriginAccessControlId?: string }] };
}

interface Provider {
  readonly Url: string;
  readonly ClientIdList: string[];
}

const transport = harmless('It changes how a document travels, and not which.');
const oneOrigin = harmless('There is one origin.');

export const issuer: Providers = {
  'AWS::CloudFront::OriginAccessControl': {
    properties: {
      OriginAccessControlConfig: {
        Name: description,
        OriginAccessControlOriginType: only('s3'),
        SigningBehavior: only('always'),
        SigningProtocol: only('sigv4'),
      },
    },
    create() {
      const ref = newId();
      return { ref, attributes: { Id: ref } };
    },
    update: inPlace,
  },

  'AWS::CloudFront::Distribution': {
    properties: {
      DistributionConfig: {
        Comment: description,
        Enabled: only(true),
        HttpVersion: transport,
        IPV6Enabled: transport,
        DefaultCacheBehavior: {
          CachePolicyId: harmless('The documents of an issuer never change.'),
          Compress: transport,
          TargetOriginId: oneOrigin,
          ViewerProtocolPolicy: only('https-only'),
        },
        Origins: {
          Id: oneOrigin,
          DomainName: used,
          OriginAccessControlId: used,
          S3OriginConfig: { OriginAccessIdentity: only('') },
        },
      },
      Tags: labels,
    },
    create(
      {
        DistributionConfig: {
          Origins: [origin],
        },
      }: Distribution,
      { stack },
    ) {
      const id = newId();
      const DomainName = `d${id.slice(1).toLowerCase()}.${CLOUDFRONT_DOMAIN}`;
      const bucket = origin.DomainName.replace(/\.s3\..*/, '');
      stack.rehearsal.cloudFront.add(DomainName, { id, bucket, signs: Boolean(origin.OriginAccessControlId) });
      return { ref: id, attributes: { Id: id, DomainName } };
    },
    delete: (_, { stack, previous }) => stack.rehearsal.cloudFront.delete(String(previous.attributes?.DomainName)),
  },

  'AWS::IAM::OIDCProvider': {
    properties: { Url: used, ClientIdList: used, Tags: labels },
    replacedBy: ['Url'],
    async create({ Url, ClientIdList }: Provider, { stack }) {
      const ref = await stack.rehearsal.webIdentity.addProvider(Url, ClientIdList);
      return { ref, attributes: { Arn: ref } };
    },
    delete: ({ Url }: Provider, { stack }) => stack.rehearsal.webIdentity.deleteProvider(Url),
  },
};

function newId(): string {
  return `E${randomBytes(7).toString('hex').toUpperCase().slice(1)}`;
}
