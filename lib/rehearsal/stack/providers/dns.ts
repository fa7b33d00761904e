import { harmless, only, used } from '../vocabulary';
import { BALANCERS_ZONE } from './load-balancing';
import type { Providers } from './provider';

interface Alias {
  readonly Name: string;
  readonly AliasTarget: { readonly DNSName: string; readonly HostedZoneId: string };
}

export const dns: Providers = {
  'AWS::Route53::RecordSet': {
    properties: {
      Name: used,
      Type: only('A'),
      AliasTarget: { DNSName: used, HostedZoneId: used },
      HostedZoneId: harmless('There is one name server, and it answers for every zone.'),
    },
    create({ Name, AliasTarget }: Alias, { stack }) {
      const target = [...stack.resources.values()].find(
        ({ attributes }) => attributes?.DNSName === AliasTarget.DNSName,
      );
      if (!target || AliasTarget.HostedZoneId !== BALANCERS_ZONE)
        throw new Error('The alias target does not lie within the target zone');
      stack.rehearsal.network.addNames(String(target.attributes?.address), Name);
      return { ref: Name };
    },
  },
};
