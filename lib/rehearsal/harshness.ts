/** How unkind the mocks are. Each value is read when it is needed, so a test may change it at any time. */
export class Harshness {
  /** How long a load balancer goes on sending new connections to a target that is unhealthy or deregistered. */
  balancerLagSeconds = 40;
  /** How long a fixed network interface stays in use after its instance has ended. */
  interfaceLingerSeconds = 10;
  /** How long a guest may take to shut down before its power is cut. */
  shutdownSeconds = 3;
  /** In `reverse`, a rollback puts a resource back before those that it depends on. AWS promises neither order. */
  rollbackOrder: 'forward' | 'reverse' = 'forward';
  /** The pause before Lambda repeats an asynchronous call that failed. */
  asyncRetrySeconds = 60;
}
