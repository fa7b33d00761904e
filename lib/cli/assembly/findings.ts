import type { LocatedFinding } from '../../checks';
import type { Code } from '../../spec/codes';
import type { Severity } from '../../spec/findings';
import { type Choice, siteIn } from './folder';
import { constructsOf } from './stacks';

const SEVERITIES: Partial<Record<string, Severity>> = { 'aws:cdk:warning': 'warning', 'aws:cdk:info': 'notice' };

/** As the constructs write one: the prop, if it has one, and the message. The CDK adds the ID. */
const ANNOTATION = /^(?:(\S+): )?(.*) \[ack: cdk-kubeseed:([\w-]+)\]$/s;

/** The findings that synth had, less those that the app has acknowledged. An error leaves no assembly. */
export function findingsIn(folder: string, choice: Choice): Omit<LocatedFinding, 'key'>[] {
  const site = siteIn(folder, choice);
  const { stage } = site.stack;
  const annotations = new Map(stage.flatMap((stack) => Object.entries(stack.annotations())));
  return constructsOf(site, stage).flatMap((path) =>
    (annotations.get(`/${path}`) ?? []).flatMap(({ type, data }) => {
      const severity = SEVERITIES[type];
      const [, prop = '', message, code] = ANNOTATION.exec(String(data)) ?? [];
      if (!severity || !message) return [];
      // One of AWS's limits is placed at its resource.
      const at = prop.startsWith(path.replace(/\/.*/, '/')) ? prop : `${path} ${prop}`.trim();
      return { severity, code: code as Code, message, at };
    }),
  );
}
