import { Construct } from 'constructs';
import type { ChartOptions } from '../spec/options';
import { baseOf, planPart } from './base';
import type { ControlPlane } from './control-plane';
import { UserTokens } from './user-tokens';

export interface HelmChartProps extends ChartOptions {
  /** The cluster, which may be in another stack. A local `chart` is relative to its `baseDirectory`. */
  readonly controlPlane: ControlPlane;
}

const PART = { key: ['addons', 'charts', 0], noun: 'chart' };

/** A Helm release. The deploy installs, upgrades and removes it, and fails if Helm does. */
export class HelmChart extends Construct {
  constructor(scope: Construct, id: string, { controlPlane, ...options }: HelmChartProps) {
    super(scope, id);
    const base = baseOf(controlPlane);
    const tokens = new UserTokens();
    const chart = { ...options, values: options.values && tokens.extractData(options.values) };
    const addons = { ...base.options.addons, manifests: [], charts: [chart] };
    const { masters } = planPart(this, controlPlane, tokens, { addons }, PART);
    for (const addon of masters.addons.filter((one) => one.chart)) base.addons.install(this, { addon, tokens });
  }
}
