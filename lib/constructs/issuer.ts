import { Fn, Names, RemovalPolicy, Stack, Token } from 'aws-cdk-lib';
import * as cloudfront from 'aws-cdk-lib/aws-cloudfront';
import { S3BucketOrigin } from 'aws-cdk-lib/aws-cloudfront-origins';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import type { PodRole } from '../plan/aws-needs';
import type { IssuerProperties } from '../protocol/resources';
import { ISSUER_PATHS, STS_AUDIENCE, subjectOf } from '../protocol/web-identity';
import type { ClusterSpec } from '../spec/cluster-spec';
import { acknowledge } from './acknowledgements';
import { ConfigurationError } from './findings';
import { allow, attachPolicy } from './policy';
import type { SeedStore } from './seed-store';
import { objectArn, via } from './source-grants';

/** Where the issuer's documents are written, and where they are served. */
interface Site {
  readonly url: string;
  readonly folder: string;
}

/** Makes the cluster's service-account tokens known to IAM. */
export class Issuer extends Construct {
  readonly url: string;
  readonly documents: IssuerProperties;
  private readonly provider: iam.CfnOIDCProvider;

  constructor(scope: Construct, id: string, { spec, store }: { spec: ClusterSpec; store: SeedStore }) {
    super(scope, id);
    const { issuer = '', issuerDocuments } = spec.serviceAccounts ?? {};
    const { url, folder } = issuerDocuments
      ? { url: issuer, folder: issuerDocuments.replace(/\/+$/, '') }
      : this.addSite(spec.name);
    const objects = Object.values(ISSUER_PATHS).map((path) => objectArn(Stack.of(this).partition, folder + path));
    // Each kind of site has a policy of its own. A policy that an update edited would lose its rights before the old
    // documents are deleted.
    const policy = attachPolicy(this, issuerDocuments ? 'UsersFolder' : 'OwnFolder', store.handlerRole);
    allow(policy, ['s3:PutObject', ...(issuerDocuments ? [] : ['s3:DeleteObject'])], objects);
    if (issuerDocuments) allow(policy, ['kms:GenerateDataKey'], ['*'], via('s3'));

    const site = [...this.node.children];
    this.documents = { Issuer: url, Folder: folder, IsOurs: String(!issuerDocuments) };
    const documents = store.resource(this, 'Documents', 'issuer', this.documents);
    documents.node.addDependency(...site);
    this.url = url;
    this.provider = new iam.CfnOIDCProvider(this, 'Provider', { url, clientIdList: [STS_AUDIENCE] });
    // The provider depends on the documents, so it is deleted before them. Whoever then takes the bucket's name gains
    // nothing by it.
    this.provider.node.addDependency(documents);
  }

  get providerArn(): string {
    return this.provider.attrArn;
  }

  /** A role that only the pods of one service account can assume. */
  addRole(scope: Construct, { statements = [], policyArns = [], ...account }: PodRole): iam.Role {
    const role = new iam.Role(scope, 'Role', {
      description: `For the pods of the service account ${account.namespace}/${account.name}`,
      assumedBy: new iam.WebIdentityPrincipal(this.providerArn),
      managedPolicies: policyArns.map((arn, index) =>
        iam.ManagedPolicy.fromManagedPolicyArn(scope, `Policy${index}`, arn),
      ),
    });
    for (const { actions, resources, conditions } of statements) allow(role, [...actions], [...resources], conditions);

    const host = this.url.startsWith('https://')
      ? this.url.slice('https://'.length)
      : Fn.select(1, Fn.split('https://', this.url));
    const trust = {
      Effect: 'Allow',
      Principal: { Federated: this.providerArn },
      Action: 'sts:AssumeRoleWithWebIdentity',
      Condition: { StringEquals: { [`${host}:sub`]: subjectOf(account), [`${host}:aud`]: STS_AUDIENCE } },
    };
    // The trust policy is given as text, because CloudFormation resolves no reference in a key, and the issuer is part
    // of one.
    const document = JSON.stringify({ Version: '2012-10-17', Statement: [trust] });
    (role.node.defaultChild as iam.CfnRole).addPropertyOverride('AssumeRolePolicyDocument', document);
    return role;
  }

  private addSite(clusterName: string): Site {
    const { region } = Stack.of(this);
    if (!Token.isUnresolved(region) && /^(cn|us-gov|us-iso\w*|eu-iso\w*|eusc)-/.test(region)) {
      const wayOut = 'Serve them yourself, and set serviceAccounts.issuer and issuerDocuments';
      throw new ConfigurationError(
        `${this.node.path}: CloudFront cannot serve the issuer's documents in ${region}. ${wayOut}.`,
      );
    }
    const bucket = new s3.Bucket(this, 'Bucket', {
      blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      // A deploy writes both documents anew from the store's key.
      removalPolicy: RemovalPolicy.DESTROY,
    });
    // The CDK's own name is the same in every region, and CloudFront has one list for all.
    const originAccessControl = new cloudfront.S3OriginAccessControl(this, 'Access', {
      originAccessControlName: `${Names.uniqueResourceName(this, { maxLength: 36 })}-${region}`,
    });
    const distribution = new cloudfront.Distribution(this, 'Distribution', {
      comment: `The service-account issuer of ${clusterName}`,
      defaultBehavior: {
        origin: S3BucketOrigin.withOriginAccessControl(bucket, { originAccessControl }),
        viewerProtocolPolicy: cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
      },
    });
    acknowledge(bucket, 'S1');
    for (const rule of ['CFR1', 'CFR2', 'CFR3', 'CFR4'] as const) acknowledge(distribution, rule);
    return { url: `https://${distribution.distributionDomainName}`, folder: `s3://${bucket.bucketName}` };
  }
}
