/** The properties of a target group, as its template has them. */
export interface TargetGroup {
  readonly Port: number;
  readonly TargetType?: string;
  readonly HealthCheckProtocol: string;
  readonly HealthCheckPath: string;
  readonly HealthCheckIntervalSeconds: number;
  readonly HealthCheckTimeoutSeconds: number;
  readonly HealthyThresholdCount: number;
  readonly UnhealthyThresholdCount: number;
  readonly TargetGroupAttributes?: { Key: string; Value: string }[];
  readonly Targets?: { Id: string }[];
}

export function attribute({ TargetGroupAttributes = [] }: TargetGroup, key: string): string | undefined {
  return TargetGroupAttributes.find(({ Key }) => Key === key)?.Value;
}

/** AWS accepts such a group, and then loses connections by chance. HAProxy would lose none, so this fails at once. */
export function refuseHairpin(group: TargetGroup): void {
  const byDefault = String(group.TargetType !== 'ip');
  if ((attribute(group, 'preserve_client_ip.enabled') ?? byDefault) === 'true') {
    throw new Error(
      "The target group preserves its clients' addresses, so a node that calls the balancer hangs whenever it is " +
        'sent to itself. Set preserve_client_ip.enabled to false.',
    );
  }
}
