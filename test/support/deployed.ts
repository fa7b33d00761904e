/** An account into which assemblies are deployed without booting: the real handler fills the store. */
import { handle } from '../../lib/deploy/resources';
import { stackOperations } from '../../lib/rehearsal/aws/stacks';
import { readAssembly } from '../../lib/rehearsal/stack/assembly';
import { evaluate } from '../../lib/rehearsal/stack/intrinsics';
import { answerTo } from './assemblies';
import { awsApis, denial, scopeOf } from './aws-apis';
import { S3 } from './s3';
import { services } from './services';

export const ACCOUNT = '111122223333';
export const ASSETS = `cdk-hnb659fds-assets-${ACCOUNT}-eu-west-1`;
const PSEUDO = { 'AWS::AccountId': ACCOUNT, 'AWS::Region': 'eu-west-1', 'AWS::Partition': 'aws' };

export class DeployedAccount {
  aws = services();
  stacks = new Map();
  buckets = { store: Object.assign(new S3(), { objects: this.aws.store.objects }), [ASSETS]: new S3() };
  /** Each as `ACTION RESOURCE`. */
  calls = [];
  isDenied = () => false;
  versions = 0;

  /** `adapt` may change each template first. Gives back, for each slot, all that its running nodes would notice. */
  async deploy(assembly, adapt = (template) => template) {
    const slots = {};
    for (const { name, isProtected, template, assets } of readAssembly(assembly)) {
      for (const { key, bytes } of assets) if (key.endsWith('.json')) this.buckets[ASSETS].objects.set(key, bytes);
      const stack = { name, isProtected, template: adapt(template), status: 'UPDATE_COMPLETE', resources: new Map() };
      this.stacks.set(name, {
        ...stack,
        id: `arn:aws:cloudformation:eu-west-1:${ACCOUNT}:stack/${name}/1`,
        templateBody: JSON.stringify(stack.template).replace(/[^ -~]/g, '?'),
        statusOf() {
          return this.status;
        },
      });
      Object.assign(slots, await this.converge(stack));
    }
    return slots;
  }

  async converge({ template, resources }) {
    const all = Object.entries(template.Resources ?? {});
    for (const [id, { Type }] of all) resources.set(id, { ref: Type === 'AWS::S3::Bucket' ? 'store' : id });
    const scope = {
      ref: (id) => PSEUDO[id] ?? resources.get(id)?.ref ?? id,
      attribute: (id, name) => resources.get(id).Data?.[name] ?? `${id}.${name}`.toLowerCase(),
      imported: (name) => name,
    };
    const ofType = (type) =>
      all.filter(([, { Type }]) => Type === type).map(([id, { Properties }]) => [id, evaluate(Properties, scope)]);
    const send = (ResourceType, ResourceProperties) =>
      handle({ RequestType: 'Create', ResourceType, ResourceProperties }, this.aws);

    for (const [id, { Image }] of ofType('Custom::KubeseedMachineImage'))
      resources.set(id, { ref: Image.startsWith('/') ? 'ami-current' : Image });
    const slots = {};
    for (const [id, { Seed, Slot, Values }] of ofType('Custom::KubeseedRevision')) {
      const request = { id, type: 'Custom::KubeseedRevision', seed: this.seedAt(Seed), Slot, Values };
      const { PhysicalResourceId: ref, Data } = await answerTo(this.aws, request);
      resources.set(id, { ref, Data });
      slots[Slot] = { revision: ref };
    }
    for (const [, { Record }] of ofType('Custom::KubeseedRecord')) await send('Custom::KubeseedRecord', { Record });

    const templates = new Map(ofType('AWS::EC2::LaunchTemplate'));
    for (const [, group] of ofType('AWS::AutoScaling::AutoScalingGroup')) {
      const { LaunchTemplate, MixedInstancesPolicy: mixed, VPCZoneIdentifier, Tags } = group;
      const id = (LaunchTemplate ?? mixed.LaunchTemplate.LaunchTemplateSpecification).LaunchTemplateId;
      this.aws.sources.launchData = async () => templates.get(id).LaunchTemplateData;
      const latest = { LaunchTemplate: id, LatestVersion: String(++this.versions) };
      const { Data } = await send('Custom::KubeseedLaunchVersion', latest);
      const slot = Tags.find(({ Key }) => Key === 'Name').Value.replace(/^[^-]*-/, '');
      slots[slot].machine = `${id}:${Data.Version} ${VPCZoneIdentifier} ${JSON.stringify(mixed)}`;
    }
    return slots;
  }

  /** Nothing is fetched here, so a download's hash stands for its bytes. */
  seedAt(uri) {
    const seed = JSON.parse(this.buckets[ASSETS].objects.get(uri.split('/').pop()));
    for (const file of seed.files.filter(({ content }) => content.sha256))
      file.content = { kind: 'text', text: `${file.content.sha256} ${file.content.member}` };
    return seed;
  }

  require(action, resource) {
    this.calls.push(`${action} ${resource}`);
    if (this.isDenied(`${action} ${resource}`)) throw denial(action);
  }

  /** CloudFormation, by the rehearsal's mock, and S3. */
  listener = (request, response) => {
    this.region = scopeOf(request).region;
    if (scopeOf(request).service !== 's3') {
      const operations = stackOperations({ require: (_, ...call) => this.require(...call) }, this.stacks);
      return awsApis((action, parameters) => operations[action.split(':')[1]]({ parameters }))(request, response);
    }
    const [, bucket, rest] = /^\/([^/]*)(.*)/.exec(request.url);
    const call = `s3:${request.method} ${bucket}${rest.replace(/\?.*/, '')}`;
    this.calls.push(call);
    request.url = `/store${rest}`;
    this.buckets[bucket].failure = () => this.isDenied(call) && [403, 'AccessDenied'];
    return this.buckets[bucket].listener(request, response);
  };
}
