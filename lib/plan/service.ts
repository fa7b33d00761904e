import { text } from '../protocol/content';
import { PATHS } from '../protocol/conventions';
import type { Content } from '../protocol/seed';
import { readAsset } from '../spec/assets';
import type { Key } from '../spec/findings';
import type { ProgramOptions } from '../spec/options';
import { type FlagContext, formatFlag } from './flags';
import type { PlannedFlag } from './model';
import { Program } from './program';

export interface ServiceDefinition {
  /** Its unit is `assets/units/NAME.service`, which ends in the `[Service]` section and lacks the command. */
  readonly name: string;
  readonly command: string;
  /** The command runs when the unit stops, not when it starts. */
  readonly atStop?: boolean;
  readonly options?: ProgramOptions;
  readonly key?: Key;
}

/** Variables for flags whose values only the node knows. The seeder writes them to an environment file. */
export const NODE = {
  instanceId: '${KUBESEED_INSTANCE_ID}',
  zone: '${KUBESEED_ZONE}',
  address: '${KUBESEED_ADDRESS}',
};

/** A systemd service. */
export class Service extends Program {
  constructor(
    context: FlagContext,
    private readonly definition: ServiceDefinition,
  ) {
    super(context, definition.name, definition.options, definition.key ?? []);
  }

  get path(): string {
    return `${PATHS.units}/${this.name}.service`;
  }

  render(flags: readonly PlannedFlag[]): Content {
    const words = flags.map((flag) => quote(formatFlag(flag)).replace(/\$(?!\{KUBESEED_)/g, '$$$$'));
    const { command, atStop } = this.definition;
    const start = `${atStop ? 'ExecStop' : 'ExecStart'}=${[command, ...words].join(' \\\n  ')}\n`;
    return text(readAsset(`units/${this.name}.service`) + environmentLines(this.environment) + start);
  }
}

export function environmentLines(variables: [string, string][]): string {
  return variables.map(([name, value]) => `Environment=${quote(`${name}=${value}`)}\n`).join('');
}

/** One word of a unit file. systemd reads JSON's escapes, and takes % as a specifier. */
function quote(word: string): string {
  return (/[\s"'\\]/.test(word) ? JSON.stringify(word) : word).replaceAll('%', '%%');
}
