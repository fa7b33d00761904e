/**
 * The constructs, and the options that they share with `cluster.yaml`.
 * @module cdk-kubeseed
 */
export { ControlPlane, type ControlPlaneProps } from './constructs/control-plane';
export {
  type KubeadmArgument,
  type KubeadmSettings,
  type KubeadmVolume,
  NodeSeed,
  type NodeSeedProps,
} from './constructs/node-seed';
export { WorkerGroup, type WorkerGroupProps } from './constructs/worker-group';
export type {
  AddonOptions,
  AddonSwitch,
  ArtifactOptions,
  ArtifactOverride,
  AuditOptions,
  AuthenticationOptions,
  CloudControllerOptions,
  ClusterOptions,
  CoreDnsOptions,
  CorePodOptions,
  Download,
  EncryptionOptions,
  EndpointOptions,
  EtcdOptions,
  FileOptions,
  GroupOptions,
  IamAuthenticatorOptions,
  KubeletOptions,
  KubeProxyOptions,
  MachineOptions,
  MappedIdentity,
  MasterOptions,
  MountOptions,
  NetworkOptions,
  OidcOptions,
  PodOptions,
  ProgramOptions,
  ProxyOptions,
  Quantities,
  ResourceOptions,
  RestoreOptions,
  RoleMapping,
  RoleReference,
  SeedOptions,
  SeLinuxOptions,
  ServiceAccountOptions,
  StaticTokenOptions,
  SubnetOptions,
  UnitOptions,
  UserMapping,
  WebhookOptions,
  WorkerOptions,
} from './spec/options';
export { PodNetwork, WorkerJoin } from './spec/options';
