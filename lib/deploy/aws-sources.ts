import { DescribeImagesCommand, DescribeLaunchTemplateVersionsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { ECRClient, GetAuthorizationTokenCommand } from '@aws-sdk/client-ecr';
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import type { Readable } from 'node:stream';
import { required } from '../required';
import { parseS3Uri } from '../spec/values';
import { zonesOffering } from '../aws/offerings';
import { retryFor, whileRightsSettle } from '../aws/retry';
import type { Sources } from './services';

export function awsSources(s3: S3Client): Omit<Sources, 'store'> {
  return {
    s3Object: (uri) => read(uri, async () => (await s3.send(new GetObjectCommand(objectAt(uri)))).Body as Readable),

    async putDocument(uri, document) {
      const content = { Body: JSON.stringify(document), ContentType: 'application/json', CacheControl: 'max-age=300' };
      const put = () => s3.send(new PutObjectCommand({ ...objectAt(uri), ...content }));
      await whileRightsSettle(put).catch((cause: unknown) => {
        throw new Error(`Cannot write ${uri}`, { cause });
      });
    },

    async deleteDocument(uri) {
      await s3.send(new DeleteObjectCommand(objectAt(uri)));
    },

    secret: (arn) =>
      read(arn, async () => {
        const client = new SecretsManagerClient({ region: arn.split(':')[3] });
        const { SecretString, SecretBinary } = await client.send(new GetSecretValueCommand({ SecretId: arn }));
        return SecretBinary ? Buffer.from(SecretBinary) : Buffer.from(required(SecretString, "The secret's value"));
      }),

    parameter: (name) =>
      read(name, async () => (await new SSMClient().send(new GetParameterCommand({ Name: name }))).Parameter?.Value),

    machineImage: (id) =>
      read(id, async () => {
        const { Images: [image] = [] } = await new EC2Client().send(new DescribeImagesCommand({ ImageIds: [id] }));
        if (!image?.RootDeviceName) return undefined;
        const architecture = image.Architecture === 'x86_64' ? 'amd64' : String(image.Architecture);
        return { architecture, rootDevice: image.RootDeviceName };
      }),

    launchData: (LaunchTemplateId, version) =>
      read(`version ${version} of ${LaunchTemplateId}`, async () => {
        const command = new DescribeLaunchTemplateVersionsCommand({ LaunchTemplateId, Versions: [version] });
        // EC2 may not list a version just after it was made.
        const isTooNew = ({ name }: Error) => name.startsWith('InvalidLaunchTemplateId.');
        const { LaunchTemplateVersions } = await retryFor(60_000, isTooNew, () => new EC2Client().send(command));
        return LaunchTemplateVersions?.[0]?.LaunchTemplateData;
      }),

    zonesOffering: (type, zones) => read(`the zones of ${type}`, () => zonesOffering(new EC2Client(), type, zones)),

    ecrLogin: (region) =>
      read(`an ECR token for ${region}`, async () => {
        const { authorizationData } = await new ECRClient({ region }).send(new GetAuthorizationTokenCommand());
        const token = authorizationData?.[0]?.authorizationToken;
        return token && `Basic ${token}`;
      }),
  };
}

function objectAt(uri: string) {
  const { bucket, key } = parseS3Uri(uri) ?? {};
  return { Bucket: bucket, Key: key };
}

async function read<T>(what: string, request: () => Promise<T | undefined>): Promise<T> {
  const result = await whileRightsSettle(request).catch((cause: unknown) => {
    throw new Error(`Cannot read ${what}`, { cause });
  });
  if (result === undefined) throw new Error(`Cannot read ${what}: it does not exist`);
  return result;
}
