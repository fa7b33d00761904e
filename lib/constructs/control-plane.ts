import type * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { checkCluster } from '../checks';
import { optionsInForce } from '../plan/outline';
import { groupsOf } from '../plan/plan-cluster';
import { restorableShapeOf } from '../plan/shape';
import { vpcRanges } from '../plan/vpc-ranges';
import { PORTS } from '../protocol/conventions';
import { mapDurations } from '../spec/durations';
import type { ChartOptions, PodRoleOptions } from '../spec/options';
import { Addons } from './addons';
import { ApiServers } from './api-servers';
import { bases, groupsNamedIn } from './base';
import { BreakGlass } from './break-glass';
import type { ControlPlaneProps } from './control-plane-props';
import { API_PORT, Endpoint } from './endpoint';
import { acceptedPlan } from './findings';
import { HandlerRights } from './handler-rights';
import { HelmChart } from './helm-chart';
import { Issuer } from './issuer';
import { checkLimitsAtSynth } from './limits';
import { addLogGroups } from './log-groups';
import type { Cluster } from './machines';
import { Manifest } from './manifest';
import { Masters } from './masters';
import { Monitoring } from './monitoring';
import { networkOfSpec, networkOfVpc } from './network';
import { NodeRole } from './node-role';
import { addOrigin } from './origin';
import { addOutline } from './outline';
import { addOutputs } from './outputs';
import { controlPlaneWords } from './prop-names';
import { withRoleArns } from './role-objects';
import { securityGroups } from './security-groups';
import { SeedStore } from './seed-store';
import { ServiceAccount } from './service-account';
import { grantFiles } from './source-grants';
import { Upkeep } from './upkeep';
import { UserTokens } from './user-tokens';
import type { Values } from './values';

/** A self-managed Kubernetes control plane on which every file is in place before kubelet starts. */
export class ControlPlane extends Construct implements ec2.IConnectable, iam.IGrantable {
  /** The ID that IAM tokens for this cluster are made for. */
  readonly clusterName: string;
  /** The API's URL inside the VPC. */
  readonly endpoint: string;
  /** The API's URL on the internet, if `endpoint.public` is set. */
  readonly publicEndpoint?: string;
  /** The cluster's CA certificate, in base64, as a kubeconfig wants it. */
  readonly certificateAuthorityData: string;
  /** The role that is mapped to cluster-admin. There is none with `authentication.webhook`. */
  readonly adminRole?: iam.IRole;
  /** The store. Whoever can read all of it owns the cluster. */
  readonly bucket: s3.IBucket;
  /** The one that was given, or the new one. */
  readonly vpc: ec2.IVpc;
  /** The internal load balancer and the nodes that run an API server. The default port is the API's. */
  readonly connections: ec2.Connections;
  /** The masters' role. */
  readonly grantPrincipal: iam.IPrincipal;
  /** With IAM roles for pods, what the trust policy of a role of your own has to name. */
  readonly openIdConnectIssuerUrl?: string;
  readonly openIdConnectProviderArn?: string;

  private readonly monitoring: Monitoring;
  private readonly breakGlass: BreakGlass;

  constructor(scope: Construct, id: string, props: ControlPlaneProps) {
    super(scope, id);
    const { vpc, vpcSubnets, encryptionKey, removalPolicy, alarmTopic, baseDirectory = '.', ...options } = props;
    const tokens = new UserTokens();
    const given = vpc && networkOfVpc(vpc, vpcSubnets, options.network);

    const plain = {
      ...options,
      ...mapDurations((name) => props[name] && `${props[name].toSeconds()}s`),
      network: given?.options ?? options.network,
      authentication:
        options.authentication && withRoleArns(options.authentication, `${this.node.path} authentication`),
    };
    const surroundings = { directory: baseDirectory, vpc: given?.zones, otherGroups: groupsNamedIn(options) };
    const verdict = checkCluster(tokens.extract(plain), surroundings);
    const reword = controlPlaneWords(props, plain.network);
    const plan = acceptedPlan(verdict, (one) => ({ ...reword(one), owner: this }));
    const spec = tokens.restore(plan.spec);

    const network = given ?? networkOfSpec(this, spec);
    const store = new SeedStore(this, 'Store', { encryptionKey, removalPolicy });
    addOrigin(this, store, spec);
    const { servers: securityGroup, workers } = securityGroups(this, network.vpc, spec, plan.masters.aws.openings);
    const logGroups = addLogGroups(this, { spec, store, removalPolicy });
    const issuer = spec.iamRoles ? new Issuer(this, 'Issuer', { spec, store }) : undefined;
    const early = { vpc: network.vpc.vpcId, key: store.key.keyArn, issuer: issuer?.url, ...logGroups };
    const cluster: Cluster = { spec, tokens, store, network, securityGroup, values: early };
    const masters = new Masters(this, 'Masters', cluster, plan.masters, removalPolicy);

    const endpoint = (name: string, internetFacing: boolean, ...cidrs: string[]) =>
      new Endpoint(this, name, {
        vpc: network.vpc,
        subnets: internetFacing ? network.publicSubnets : network.subnets,
        internetFacing,
        allowedCidrs: [...cidrs, ...spec.endpoint.allowedCidrs],
        addresses: masters.addresses,
        servers: securityGroup,
        drainSeconds: spec.endpoint.drainSeconds,
      });
    const internal = endpoint('Endpoint', false, ...vpcRanges(spec.network));
    // The nodes get in even from a range of the VPC that nobody has listed.
    for (const nodes of [securityGroup, workers])
      internal.securityGroup.addIngressRule(nodes, API_PORT, 'Kubernetes API');
    const external = spec.endpoint.public ? endpoint('PublicEndpoint', true) : undefined;
    this.adminRole = spec.authentication.webhook
      ? undefined
      : this.createAdminRole(spec.authentication.adminPrincipals);

    // The control plane owns the workers' role, so that a new group changes nothing here.
    const identity = new NodeRole(this, 'Workers', store, 'workers');
    identity.grantDrain(spec.name);
    grantFiles(new HandlerRights(this, store), spec.files);
    const targetGroupArns = [internal, external].flatMap((one) => one?.targetGroup.targetGroupArn ?? []);
    const values: Values = {
      'target-groups': targetGroupArns.join(','),
      'worker-role': identity.role.roleArn,
      endpoint: internal.dnsName,
      'public-endpoint': external?.dnsName,
      'admin-role': this.adminRole?.roleArn,
      'master-role': masters.role.roleArn,
      ...Object.fromEntries(masters.addresses.map((address, index) => [`master-${index}-address`, address])),
    };
    masters.launch(values, targetGroupArns);
    const afterMasters = [masters.ready, ...masters.groups];
    const apiServers =
      spec.apiServers &&
      plan.apiServers &&
      new ApiServers(this, 'ApiServers', {
        cluster,
        options: spec.apiServers,
        plan: plan.apiServers,
        values,
        targetGroupArns,
        masters: afterMasters,
      });
    const servers = [...afterMasters, ...(apiServers ? [apiServers] : [])];
    const addons = new Addons(this, 'Addons', { cluster, plan, issuer, values, servers });

    const groups = new Set<string>();
    bases.set(this, {
      cluster: { ...cluster, securityGroup: workers },
      identity,
      addons,
      options: plain,
      surroundings,
      findings: verdict.findings,
      reword,
      endpoint: internal.dnsName,
      masters: [...afterMasters, addons.own],
      groups,
    });
    this.node.addValidation({
      validate: () =>
        surroundings.otherGroups
          .filter((name) => !groups.has(name))
          .map((name) => `A file or unit is for the nodes ${name}, but no WorkerGroup has that name.`),
    });
    checkLimitsAtSynth(this, { acknowledged: spec.acknowledge });

    const url = ({ dnsName }: Endpoint) => `https://${dnsName}:${PORTS.apiServer}`;
    const authority = store.resource(this, 'Authority', 'authority', { Name: 'cluster' });
    this.clusterName = spec.name;
    this.endpoint = url(internal);
    this.publicEndpoint = external && url(external);
    this.certificateAuthorityData = authority.getAttString('CertificateData');
    this.bucket = store.bucket;
    this.vpc = network.vpc;
    this.connections = new ec2.Connections({
      securityGroups: [internal.securityGroup, securityGroup],
      defaultPort: API_PORT,
    });
    this.grantPrincipal = masters.role;
    this.openIdConnectIssuerUrl = issuer?.url;
    this.openIdConnectProviderArn = issuer?.providerArn;

    new Upkeep(this, 'Upkeep', cluster).node.addDependency(masters.ready);
    this.monitoring = new Monitoring(this, 'Monitoring', {
      cluster,
      groups: masters.groups,
      targetGroup: internal.targetGroup,
      alarmTopic,
    });
    this.monitoring.node.addDependency(masters.ready);
    this.breakGlass = new BreakGlass(this, 'BreakGlass', cluster);
    const record = store.resource(this, 'Record', 'record', {
      Record: {
        name: spec.name,
        ...restorableShapeOf(spec),
        endpoint: this.endpoint,
        publicEndpoint: this.publicEndpoint,
        certificateAuthorityData: this.certificateAuthorityData,
        adminRoleArn: this.adminRole?.roleArn,
        breakGlassFunction: this.breakGlass.functionName,
        targetGroupArn: internal.targetGroup.targetGroupArn,
        masters: masters.records,
      },
    });
    const objects = {
      vpc: vpc?.vpcId,
      vpcSubnets: given?.subnets.map(({ subnetId }) => subnetId),
      encryptionKey: encryptionKey?.keyArn,
      alarmTopicArn: alarmTopic?.topicArn,
    };
    addOutline(this, { options: { ...optionsInForce(spec), ...objects }, plans: groupsOf(plan), bearer: record });
    addOutputs(this, {
      name: spec.name,
      server: this.publicEndpoint ?? this.endpoint,
      certificateAuthorityData: this.certificateAuthorityData,
      adminRoleArn: this.adminRole?.roleArn,
      bucketName: store.bucket.bucketName,
      masterGroupName: masters.groups[0]?.ref ?? '',
    });
  }

  /** A service account whose pods have an IAM role. The cluster needs `serviceAccounts.iamRoles`. */
  addServiceAccount(id: string, options: PodRoleOptions): ServiceAccount {
    return new ServiceAccount(this, `ServiceAccount-${id}`, { ...options, controlPlane: this });
  }

  /** Kubernetes objects, whose values may be CDK tokens. */
  addManifest(id: string, ...objects: object[]): Manifest {
    return new Manifest(this, `Manifest-${id}`, { objects, controlPlane: this });
  }

  /** A Helm release, whose values may be CDK tokens. */
  addHelmChart(id: string, options: ChartOptions): HelmChart {
    return new HelmChart(this, `Chart-${id}`, { ...options, controlPlane: this });
  }

  /** Lets someone use `kubeseed kubeconfig --break-glass`, and so be cluster-admin whatever the mappings say. */
  grantBreakGlass(grantee: iam.IGrantable): void {
    this.breakGlass.grant(grantee);
  }

  /** How many masters have no instance in service. */
  metricEmptySlots(options?: cloudwatch.MathExpressionOptions): cloudwatch.MathExpression {
    return this.monitoring.emptySlots(options);
  }

  /** How many API servers fail the internal load balancer's health check. */
  metricUnhealthyTargets(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.monitoring.unhealthyTargets(options);
  }

  /** The seconds until the first of the certificates that the masters' API servers present expires. */
  metricCertificateSecondsLeft(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.monitoring.own('CertificateSecondsLeft', options);
  }

  /** The seconds since the newest backup was taken. */
  metricBackupAge(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.monitoring.own('BackupAgeSeconds', options);
  }

  /** How full the fullest etcd volume is, in per cent. */
  metricEtcdVolumeUsage(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.monitoring.own('EtcdVolumeUsedPercent', options);
  }

  /** How much of its quota the largest etcd database takes, in per cent. At 100, etcd refuses writes. */
  metricEtcdQuotaUsage(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.monitoring.own('EtcdQuotaUsedPercent', options);
  }

  private createAdminRole(principals: string[] = []): iam.Role {
    const trusted = principals.map((arn) => new iam.ArnPrincipal(arn));
    return new iam.Role(this, 'AdminRole', {
      description: 'Has no rights in AWS. It is cluster-admin in Kubernetes.',
      assumedBy: trusted.length > 0 ? new iam.CompositePrincipal(...trusted) : new iam.AccountRootPrincipal(),
    });
  }
}
