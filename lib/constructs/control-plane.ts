import type * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { optionsInForce } from '../plan/outline';
import { groupsOf } from '../plan/plan-cluster';
import { wanted } from '../plan/rotation';
import { restorableShapeOf } from '../plan/shape';
import { required } from '../required';
import type { ChartOptions, PodRoleOptions } from '../spec/options';
import { Addons } from './addons';
import { Blueprint } from './blueprint';
import { BreakGlass } from './break-glass';
import { expectSupportedCdk } from './cdk-version';
import type { ControlPlaneProps } from './control-plane-props';
import { API_PORT } from './endpoint';
import { addEndpoints, type Endpoints } from './endpoints';
import { addFoundation } from './foundation';
import { HelmChart } from './helm-chart';
import type { Host } from './host';
import { checkLimitsAtSynth } from './limits';
import { Manifest } from './manifest';
import { Masters } from './masters';
import { Monitoring } from './monitoring';
import { addOutline } from './outline';
import { addOutputs } from './outputs';
import { addAdminRole, launchServers } from './servers';
import { ServiceAccount } from './service-account';
import { addClusterTags } from './tags';
import { ScheduledJobs } from './scheduled-jobs';
import { WorkerCommons } from './worker-commons';

/** A self-managed Kubernetes control plane on which every file is in place before kubelet starts. */
export class ControlPlane extends Construct implements ec2.IConnectable, iam.IGrantable {
  /** The ID that IAM tokens for this cluster are made for. */
  readonly clusterName: string;
  /** The API's URL inside the VPC. */
  readonly endpoint: string;
  /** The API's URL on the internet, if `endpoint.public` is set. */
  readonly publicEndpoint?: string;
  /** The cluster's CA certificate, in base64, as a kubeconfig wants it. During a rotation it holds two. */
  readonly certificateAuthorityData: string;
  /** The role that is mapped to cluster-admin. There is none with `authentication.webhook`. */
  readonly adminRole?: iam.IRole;
  /** The store. Whoever can read all of it owns the cluster. */
  readonly bucket: s3.IBucket;
  /** The VPC that was given, or the new one. */
  readonly vpc: ec2.IVpc;
  /** The internal load balancer and the nodes that run an API server. The default port is the API's. */
  readonly connections: ec2.Connections;
  /** The masters' role. */
  readonly grantPrincipal: iam.IPrincipal;
  /** With IAM roles for pods, what the trust policy of a role of your own has to name. */
  readonly openIdConnectIssuerUrl?: string;
  readonly openIdConnectProviderArn?: string;

  /** @internal */
  readonly _host: Host;

  private readonly monitoring: Monitoring;
  private readonly breakGlass: BreakGlass;

  constructor(scope: Construct, id: string, props: ControlPlaneProps) {
    super(scope, id);
    expectSupportedCdk();
    const blueprint = new Blueprint(this, props);
    const { plan, spec } = blueprint;
    const { cluster, workerSecurityGroup: securityGroup, issuer } = addFoundation(this, blueprint, props);
    const masters = new Masters(this, 'Masters', cluster, plan.masters, props.removalPolicy);
    const endpoints = addEndpoints(this, cluster, masters.addresses, securityGroup);
    const { dnsName: endpoint, targetGroup, securityGroup: balancer } = endpoints.internal;
    const adminRole = addAdminRole(this, spec);

    const expected = blueprint.surroundings.otherGroups;
    const workers = new WorkerCommons(this, { cluster, securityGroup, endpoint, expected });
    const workerRole = workers.identity.role;
    const servers = launchServers(this, { cluster, plan, masters, endpoints, issuer, adminRole, workerRole });
    const addons = new Addons(this, 'Addons', { cluster, plan, issuer, ...servers });
    workers.after.add(...masters.launched, addons.own);
    this._host = { blueprint, cluster, addons, workers };

    const authority = cluster.store.resource(this, 'Authority', 'authority', {
      Name: 'cluster',
      Generations: spec.rotation?.clusterCa && JSON.stringify(wanted(spec, 'clusterCa')),
    });
    authority.node.addDependency(cluster.store.rotation);
    this.clusterName = spec.name;
    this.endpoint = endpoints.url;
    this.publicEndpoint = endpoints.publicUrl;
    this.certificateAuthorityData = authority.getAttString('CertificateData');
    this.adminRole = adminRole;
    this.bucket = cluster.store.bucket;
    this.vpc = cluster.network.vpc;
    this.connections = new ec2.Connections({
      securityGroups: [balancer, cluster.securityGroup],
      defaultPort: API_PORT,
    });
    this.grantPrincipal = masters.role;
    masters.role.takeGrantsFromAnyStack();
    this.openIdConnectIssuerUrl = issuer?.url;
    this.openIdConnectProviderArn = issuer?.providerArn;

    // The ID is part of its resources' logical IDs, so it keeps the spelling of the first release.
    new ScheduledJobs(this, 'Upkeep', cluster).node.addDependency(...masters.ready);
    const { alarmTopic } = props;
    this.monitoring = new Monitoring(this, 'Monitoring', { cluster, groups: masters.groups, targetGroup, alarmTopic });
    this.monitoring.node.addDependency(...masters.ready);
    this.breakGlass = new BreakGlass(this, 'BreakGlass', cluster);
    this.describe(props, masters, endpoints);
    addClusterTags(this, spec);
    checkLimitsAtSynth(this, { acknowledged: spec.acknowledge });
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

  /**
   * Publishes what the commands and the user need to know of the cluster: in the store, in the assembly, and in the
   * stack's outputs.
   */
  private describe(props: ControlPlaneProps, masters: Masters, { internal }: Endpoints): void {
    const { plan, spec, network } = this._host.blueprint;
    const { clusterName: name, endpoint, publicEndpoint, certificateAuthorityData } = this;
    const access = { name, certificateAuthorityData, adminRoleArn: this.adminRole?.roleArn };
    const record = this._host.cluster.store.resource(this, 'Record', 'record', {
      Record: {
        ...access,
        ...restorableShapeOf(spec),
        endpoint,
        publicEndpoint,
        breakGlassFunction: this.breakGlass.functionName,
        targetGroupArn: internal.targetGroup.targetGroupArn,
        masters: masters.records,
      },
    });
    const objects = {
      vpc: props.vpc?.vpcId,
      vpcSubnets: network?.subnets.map(({ subnetId }) => subnetId),
      encryptionKey: props.encryptionKey?.keyArn,
      alarmTopicArn: props.alarmTopic?.topicArn,
    };
    addOutline(this, { options: { ...optionsInForce(spec), ...objects }, plans: groupsOf(plan), bearer: record });
    addOutputs(this, {
      ...access,
      server: publicEndpoint ?? endpoint,
      bucketName: this.bucket.bucketName,
      masterGroupName: required(masters.groups[0], "The first master's group").ref,
    });
  }
}
