export interface KeyRotation {
  /**
   * Raise it by one to replace the key.
   * @asType integer
   * @minimum 1
   * @maximum 999
   */
  readonly generation: number;

  /**
   * Ends the trust in the generation before. Set it in a later deploy than the one that raises `generation`. The etcd
   * CA, the front-proxy CA and the encryption key need no such step.
   * @default false
   */
  readonly dropOld?: boolean;
}

/** Which generation of each generated key the cluster is to have. */
export interface RotationOptions {
  /**
   * The CA of the API servers, the kubelets and the client certificates. Each of its two deploys replaces the workers.
   * @default - generation 1
   */
  readonly clusterCa?: KeyRotation;
  /** @default - generation 1 */
  readonly etcdCa?: KeyRotation;
  /**
   * The CA by which aggregated API servers know the API server.
   * @default - generation 1
   */
  readonly frontProxyCa?: KeyRotation;
  /**
   * The key that signs the tokens of service accounts.
   * @default - generation 1
   */
  readonly serviceAccountKey?: KeyRotation;
  /**
   * The generated key that encrypts Secrets in etcd.
   * @default - generation 1
   */
  readonly encryptionKey?: KeyRotation;
  /**
   * The token of `authentication.workerJoin: token`. A new one replaces the workers.
   * @default - generation 1
   */
  readonly bootstrapToken?: KeyRotation;
  /**
   * All tokens of `authentication.staticTokens`.
   * @default - generation 1
   */
  readonly staticTokens?: KeyRotation;
}
