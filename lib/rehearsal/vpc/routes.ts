import { REGION, SERVICE_ADDRESSES } from '../site';
import type { Resources } from './resources';

/** Whether an instance reaches the internet, and so all of AWS. A subnet that no stack made is taken as connected. */
export function reachesOutside(resources: Resources, subnetId?: string, hasPublicAddress?: boolean): boolean {
  const subnet = resources.one('Subnet', subnetId);
  if (!subnet) return true;
  const route = defaultRoute(resources, subnet.id);
  if (!route) return false;

  if (route.NatGatewayId) {
    const nat = resources.one('NatGateway', route.NatGatewayId);
    return nat !== undefined && nat.ConnectivityType !== 'private' && isPublic(resources, nat.SubnetId);
  }
  if (resources.one('InternetGateway', route.GatewayId))
    return isPublic(resources, subnet.id) && (hasPublicAddress ?? subnet.MapPublicIpOnLaunch ?? false);
  // A transit gateway, a VPN or an appliance leads to networks that the stacks do not describe.
  return true;
}

/** The addresses of the services that a subnet has an endpoint for: in its route table, or by name in its VPC. */
export function endpointsFor(resources: Resources, subnetId = ''): string[] {
  const [vpcId, table] = [resources.one('Subnet', subnetId)?.VpcId, routeTable(resources, subnetId)];
  return resources
    .all('VPCEndpoint')
    .filter(({ VpcId, RouteTableIds = [], PrivateDnsEnabled }) =>
      PrivateDnsEnabled ? VpcId === vpcId : RouteTableIds.some((id) => id === table),
    )
    .flatMap(({ ServiceName }) => {
      const service = ServiceName.replace(`com.amazonaws.${REGION}.`, '');
      return [...SERVICE_ADDRESSES].filter(([name]) => name.startsWith(`${service}.`)).map(([, address]) => address);
    });
}

function isPublic(resources: Resources, subnetId: string): boolean {
  const [vpcId, gateway] = [resources.one('Subnet', subnetId)?.VpcId, defaultRoute(resources, subnetId)?.GatewayId];
  const attachments = resources.all('VPCGatewayAttachment');
  return gateway !== undefined && attachments.some((one) => one.VpcId === vpcId && one.InternetGatewayId === gateway);
}

function defaultRoute(resources: Resources, subnetId: string) {
  const table = routeTable(resources, subnetId);
  return resources.all('Route').find((one) => one.RouteTableId === table && one.DestinationCidrBlock === '0.0.0.0/0');
}

/** Undefined for the VPC's main table, which has only the local route. */
function routeTable(resources: Resources, subnetId: string): string | undefined {
  return resources.all('SubnetRouteTableAssociation').find(({ SubnetId }) => SubnetId === subnetId)?.RouteTableId;
}
