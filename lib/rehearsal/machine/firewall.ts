/** What may pass between guests, load balancers and the mocks, as rules for nftables. */
import { LINK_LOCAL_RANGE, SERVICE_ADDRESS, SERVICE_ADDRESSES, SERVICE_RANGE } from '../site';

/** The name of each guest's link, on the router's side, starts with it. */
export const GUEST_LINK = 'guest';

export interface Permit {
  /** Addresses and ranges. */
  readonly peers: readonly string[];
  /** A name or a number. Without one, all traffic is permitted. */
  readonly protocol?: string;
  readonly ports?: readonly [number, number];
}

/** An address in a VPC, and what it may exchange. A list that is absent restricts nothing. */
export interface Policy {
  readonly address: string;
  readonly ingress?: readonly Permit[];
  readonly egress?: readonly Permit[];
  /** The addresses of the mocks' range that it has a route to. */
  readonly routes?: readonly string[];
}

/** It replaces the rules before it in one step. Like AWS, it drops in silence, and lets a connection's replies through. */
export function ruleset(policies: readonly Policy[]): string {
  const services = setOf([...new Set(SERVICE_ADDRESSES.values())]);
  const rules = (of: (policy: Policy) => string[]) => policies.flatMap(of).join('\n');
  return `
    table ip vpc
    flush table ip vpc
    table ip vpc {
      chain routes {
        ${rules(routeRules)}
      }
      chain egress {
        ${rules(({ address, egress }) => permitRules(`ip saddr ${address}`, 'ip daddr', egress))}
      }
      chain ingress {
        ${rules(({ address, ingress }) => permitRules(`ip daddr ${address}`, 'ip saddr', ingress))}
      }
      chain groups {
        ct state established,related accept
        jump egress
        jump ingress
      }

      chain from_guests {
        type filter hook prerouting priority mangle
        iifname != "${GUEST_LINK}*" accept
        ip daddr ${LINK_LOCAL_RANGE} drop
        # The source and destination check: a pod's own address does not cross a VPC.
        fib saddr . iif oif missing drop
        ct direction reply accept
        # The metadata service and the name server need neither a route nor a rule.
        ip daddr ${SERVICE_ADDRESS} tcp dport { 53, 80 } accept
        ip daddr ${SERVICE_ADDRESS} udp dport 53 accept
        jump routes
        jump groups
      }
      # What the rehearsal and its tests send comes from no VPC, and is let through.
      chain from_balancers {
        type filter hook output priority filter
        oifname "${GUEST_LINK}*" ip saddr != ${SERVICE_ADDRESS} jump groups
      }

      # One server answers at every service's address.
      chain guests_to_services {
        type nat hook prerouting priority dstnat
        ip daddr ${services} dnat to ${SERVICE_ADDRESS}
      }
      chain own_to_services {
        type nat hook output priority -100
        ip daddr ${services} dnat to ${SERVICE_ADDRESS}
      }
    }
  `;
}

function routeRules({ address, routes }: Policy): string[] {
  if (!routes) return [];
  const routed = routes.map((destination) => `ip saddr ${address} ip daddr ${destination} return`);
  return [...routed, `ip saddr ${address} ip daddr ${SERVICE_RANGE} drop`];
}

function permitRules(own: string, peerField: string, permits?: readonly Permit[]): string[] {
  if (!permits) return [];
  const permitted = permits.flatMap(({ peers, protocol, ports }) => {
    const traffic = [protocol && `meta l4proto ${protocol}`, ports && `th dport ${ports.join('-')}`].filter(Boolean);
    return peers.map((peer) => `${own} ${peerField} ${peer} ${traffic.join(' ')} return`);
  });
  return [...permitted, `${own} drop`];
}

function setOf(elements: string[]): string {
  return `{ ${elements.join(', ')} }`;
}
