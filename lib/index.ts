/**
 * The constructs, and the options that they share with `cluster.yaml`.
 * @module cdk-kubeseed
 */
export { ControlPlane } from './constructs/control-plane';
export type { ControlPlaneProps } from './constructs/control-plane-props';
export { HelmChart, type HelmChartProps } from './constructs/helm-chart';
export { Manifest, type ManifestProps } from './constructs/manifest';
export {
  type KubeadmArgument,
  type KubeadmSettings,
  type KubeadmVolume,
  NodeSeed,
  type NodeSeedProps,
} from './constructs/node-seed';
export { ServiceAccount, type ServiceAccountProps } from './constructs/service-account';
export { WorkerGroup } from './constructs/worker-group';
export type { WorkerGroupProps } from './constructs/worker-group-props';
export type {
  AddonOptions,
  AddonSwitch,
  ArtifactOptions,
  ArtifactOverride,
  AuditOptions,
  AuthenticationOptions,
  ChartOptions,
  CloudControllerOptions,
  ClusterOptions,
  ContainerdOptions,
  CoreDnsOptions,
  CorePodOptions,
  DnsRecordOptions,
  Download,
  EncryptionOptions,
  EndpointOptions,
  EtcdOptions,
  FileOptions,
  GroupOptions,
  IamAuthenticatorOptions,
  KeyRotation,
  KubeletOptions,
  KubeProxyOptions,
  LoggingOptions,
  MachineOptions,
  MappedIdentity,
  MasterOptions,
  MountOptions,
  NetworkOptions,
  OidcOptions,
  OptionalAddon,
  PodOptions,
  PodRoleOptions,
  ProgramOptions,
  ProxyOptions,
  Quantities,
  RegistryCredentials,
  RegistryMirror,
  ResourceOptions,
  RestoreOptions,
  RoleMapping,
  RoleReference,
  RotationOptions,
  SeedOptions,
  SeLinuxOptions,
  ServiceAccountOptions,
  StaticTokenOptions,
  SubnetOptions,
  UnitOptions,
  UserMapping,
  WebhookOptions,
  WorkerKubeletOptions,
  WorkerOptions,
} from './spec/options';
export { LogType, PodNetwork, WorkerJoin } from './spec/options';
