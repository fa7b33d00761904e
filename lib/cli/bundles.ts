import { createRequire } from 'node:module';
import { builtPath } from '../spec/assets';
import type * as Operate from './operate';
import type * as Preflight from './preflight';
import type * as Preview from './preview';
import type * as Project from './project';
import type * as Rehearse from './rehearse';

/**
 * Loads one of the CLI's other bundles. What `kubeseed check` does not need is bundled apart, so that it starts
 * quickly.
 */
export function bundle(name: 'operate'): typeof Operate;
export function bundle(name: 'preflight'): typeof Preflight;
export function bundle(name: 'preview'): typeof Preview;
export function bundle(name: 'project'): typeof Project;
export function bundle(name: 'rehearse'): typeof Rehearse;
export function bundle(name: string): unknown {
  // The notice is about releases of the SDK that are not in the bundle.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  return createRequire(__filename)(builtPath(`${name}.js`)) as unknown;
}
