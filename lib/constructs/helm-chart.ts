import { Construct } from 'constructs';
import { CHART } from '../checks/parts';
import type { ChartOptions } from '../spec/options';
import type { ControlPlane } from './control-plane';
import { hostOf } from './host';

export interface HelmChartProps extends ChartOptions {
  /** The cluster, which may be in another stack. A local `chart` is relative to its `baseDirectory`. */
  readonly controlPlane: ControlPlane;
}

/** A Helm release. The deploy installs, upgrades and removes it, and fails if Helm does. */
export class HelmChart extends Construct {
  constructor(scope: Construct, id: string, { controlPlane, ...options }: HelmChartProps) {
    super(scope, id);
    const { blueprint, addons } = hostOf(controlPlane);
    const tokens = blueprint.tokens.copy();
    const chart = { ...options, values: options.values && tokens.extractData(options.values) };
    for (const addon of blueprint.planPart(this, CHART, chart, tokens).addons) addons.install(this, { addon, tokens });
  }
}
