import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { issueLeaf } from '../pki/certificates';
import { generateKey } from '../pki/keys';
import { ubuntuParameter } from '../spec/cluster-spec';
import { sendError, serveApi } from './aws/api';
import { CloudFront, CLOUDFRONT_DOMAIN } from './aws/cloudfront';
import { Ec2 } from './aws/ec2';
import { Iam } from './aws/iam';
import { LaunchTemplates } from './aws/launch-templates';
import { LoadBalancers } from './aws/load-balancers';
import { Logs } from './aws/logs';
import { metadataService } from './aws/metadata';
import { AwsError, type Exchange, type Operations } from './aws/protocol';
import { S3 } from './aws/s3';
import { Signals } from './aws/signals';
import { stackOperations } from './aws/stacks';
import { sts } from './aws/sts';
import { secretsManager, ssm } from './aws/values';
import { WebIdentity } from './aws/web-identity';
import { Harshness } from './harshness';
import { ec2Image, type MachineImage, writeTree } from './machine/machine-image';
import { Network } from './machine/network';
import type { Resource } from './resource';
import { sealedWorkspace } from './seal';
import {
  ACCOUNT,
  DOWNLOADS_HOST,
  PRIVATE_REGISTRY_HOST,
  REGION,
  REGISTRY_HOST,
  RESPONSES_HOST,
  SERVICE_ADDRESS,
  SERVICE_NAMES,
} from './site';
import { Functions } from './stack/functions';
import type { Tools } from './tools';
import { Upstream } from './upstream';
import { networkPolicies } from './vpc';
import { AutoScaling } from './aws/auto-scaling';
import type { Account } from './stack/account';
import { readAssembly, type StackArtifact } from './stack/assembly';
import { Stack } from './stack/stack';

/** A stand-in for one AWS account, in which a stack's nodes really boot. One runs at a time, inside `runSealed`. */
export class Rehearsal implements Account {
  readonly folder = mkdtempSync(join(sealedWorkspace(), 'r-'));
  readonly harshness = new Harshness();
  readonly network: Network = new Network(this.folder, () => networkPolicies(this.stacks, this.ec2));
  readonly iam = new Iam();
  readonly s3 = new S3(this.iam, this.network);
  readonly cloudFront = new CloudFront(this.iam, this.s3, this.network);
  readonly webIdentity = new WebIdentity(this.iam, (url) => this.cloudFront.read(url));
  readonly ec2: Ec2 = new Ec2(this.iam, this.network, this.folder, this.harshness);
  readonly launchTemplates: LaunchTemplates = new LaunchTemplates(this.iam, this);
  readonly autoScaling = new AutoScaling(this.iam, this.launchTemplates);
  readonly stacks = new Map<string, Stack>();
  readonly signals = new Signals(this.iam);
  readonly logs = new Logs(this.iam);
  readonly functions: Functions;
  readonly parameters = new Map<string, string>();
  readonly secrets = new Map<string, string | Buffer>();
  readonly loadBalancers: LoadBalancers;
  readonly upstream: Upstream;
  /** What the default image's parameter points at. */
  readonly image: MachineImage;
  readonly imageId: string;

  private readonly apis: Partial<Record<string, Operations>>;
  private readonly servers: Server[] = [];

  static async start(tools: Tools): Promise<Rehearsal> {
    const rehearsal = new Rehearsal(tools);
    await rehearsal.network.start(tools);
    await Promise.all([
      rehearsal.s3.start(tools.minio, rehearsal.folder),
      rehearsal.upstream.start(rehearsal.folder),
      rehearsal.listen(),
    ]);
    return rehearsal;
  }

  private constructor(readonly tools: Tools) {
    this.loadBalancers = new LoadBalancers(this.iam, tools.haproxy, this.folder, this.harshness);
    this.functions = new Functions(this.iam, this.folder, this.harshness, tools.node);
    this.upstream = new Upstream(tools);
    this.image = ec2Image(tools.root, join(this.folder, 'image'), tools.authority.certificate);
    this.imageId = this.ec2.registerImage(this.image);
    this.parameters.set(ubuntuParameter('amd64'), this.imageId);
    writeTree(this.folder, { 'ca.crt': tools.authority.certificate });
    this.apis = {
      sts: sts(this.iam, this.webIdentity),
      ec2: { ...this.ec2.operations, ...this.launchTemplates.operations },
      autoscaling: this.autoScaling.operations,
      cloudformation: { ...this.signals.operations, ...stackOperations(this.iam, this.stacks) },
      elasticloadbalancing: this.loadBalancers.operations,
      logs: this.logs.operations,
      ssm: ssm(this.iam, this.parameters),
      secretsmanager: secretsManager(this.iam, this.secrets),
    };
  }

  /** Deploys every stack of a cloud assembly, for the first time or again. */
  deploy(assembly: string): Promise<void> {
    return this.deployStacks(readAssembly(assembly));
  }

  /** What `cdk deploy --all` does. */
  async deployStacks(stacks: readonly StackArtifact[]): Promise<void> {
    for (const { name, isProtected, template, assets } of stacks) {
      for (const { bucket, key, path, bytes } of assets) {
        const named = bucket.replace('${AWS::AccountId}', ACCOUNT).replace('${AWS::Region}', REGION);
        await this.s3.createBucket(named);
        if (bytes) await this.s3.store(named).put(key, bytes);
        else this.functions.code.set(key, path);
      }
      if (this.stack(name).statusOf() === 'ROLLBACK_COMPLETE') await this.stack(name).delete();
      this.stack(name).isProtected = isProtected;
      await this.stack(name).deploy(template);
    }
  }

  /** What `cdk destroy --all` does. */
  async destroy(assembly: string): Promise<void> {
    for (const { name } of readAssembly(assembly).reverse()) await this.stacks.get(name)?.delete();
  }

  stack(name: string): Stack {
    const stack = this.stacks.get(name) ?? new Stack(this, name);
    this.stacks.set(name, stack);
    return stack;
  }

  lookUp(type: string, id: unknown): Resource | undefined {
    const resources = [...this.stacks.values()].flatMap((stack) => [...stack.resources.values()]);
    return resources.find((one) => one.type === type && (one.ref === id || one.attributes?.Arn === id));
  }

  find(type: string, id: unknown): Resource {
    const found = this.lookUp(type, id);
    if (!found) throw new Error(`There is no ${type} ${String(id)}`);
    return found;
  }

  async stop(): Promise<void> {
    this.signals.stop();
    this.functions.stop();
    this.autoScaling.stop();
    await this.ec2.stop();
    for (const server of this.servers) server.close().closeAllConnections();
    await Promise.all([this.s3.stop(), this.upstream.stop(), this.loadBalancers.stop()]);
    await this.network.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private async listen(): Promise<void> {
    const key = generateKey('ecdsa');
    const names = [...SERVICE_NAMES, `*.s3.${REGION}.amazonaws.com`, `*.${CLOUDFRONT_DOMAIN}`];
    const cert = await issueLeaf(this.tools.authority, key, { commonName: 'rehearsal', usages: ['server'], names });
    const services = createTlsServer({ key, cert }, (request, response) => {
      void this.serve({ request, response, url: new URL(request.url ?? '', `https://${request.headers.host ?? ''}`) });
    });
    const metadata = createServer(metadataService(this.ec2, this.iam));
    this.servers.push(services.listen(443, SERVICE_ADDRESS), metadata.listen(80, SERVICE_ADDRESS));
    await Promise.all(this.servers.map((server) => once(server, 'listening')));
  }

  private async serve(exchange: Exchange): Promise<void> {
    const { hostname } = exchange.url;
    const service = hostname.includes('.s3.') ? 's3' : hostname.replace(/\..*/, '');
    try {
      if ([DOWNLOADS_HOST, REGISTRY_HOST, PRIVATE_REGISTRY_HOST].includes(hostname))
        await this.upstream.serve(exchange);
      else if (hostname === RESPONSES_HOST) await this.functions.takeResponse(exchange);
      else if (hostname.endsWith(CLOUDFRONT_DOMAIN)) await this.cloudFront.serve(exchange);
      else if (service === 'lambda') await this.functions.serve(exchange);
      else if (service === 's3') await this.s3.serve(exchange);
      else await serveApi(exchange, service, this.apis[service] ?? {}, this.iam);
    } catch (error) {
      if (exchange.response.headersSent) exchange.response.destroy();
      else
        sendError(
          exchange,
          service,
          error instanceof AwsError ? error : new AwsError('InternalError', String(error), 500),
        );
    }
  }
}
