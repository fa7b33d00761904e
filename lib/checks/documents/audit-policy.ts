import { selectStrings } from '../../spec/data';
import type { Key } from '../../spec/findings';
import { type DocumentKind, isEmpty, type Judge } from './judge';

const LEVELS = ['None', 'Metadata', 'Request', 'RequestResponse'];
const STAGES = ['RequestReceived', 'ResponseStarted', 'ResponseComplete', 'Panic'];

export const auditPolicy: DocumentKind = {
  kind: 'Policy',
  apiVersions: ['audit.k8s.io/v1'],
  lenient: true,
  mayOmit: ['kind'],

  rules(policy, judge) {
    judge.require(policy, [], 'rules');
    judgeStages(policy, [], judge);
    judge.each(policy, 'rules.*', (rule, at) => {
      if (!LEVELS.includes(String(rule.level))) judge.invalid(`needs a level, one of ${LEVELS.join(', ')}`, at);
      judgeStages(rule, at, judge);
      if (!isEmpty(rule.nonResourceURLs) && !(isEmpty(rule.resources) && isEmpty(rule.namespaces))) {
        judge.invalid('has nonResourceURLs together with resources or namespaces. Split it in two', at);
      }
      if (selectStrings(rule, 'nonResourceURLs.*').some((url) => !/^(\/[^*]*\*?|\*)$/.test(url))) {
        judge.invalid('has a nonResourceURL that does not start with /, or has a * before its end. Correct it', at);
      }
    });
    judge.each(policy, 'rules.*.resources.*', (entry, at) => {
      if (!isEmpty(entry.resourceNames)) judge.require(entry, at, 'resources');
      if (selectStrings(entry, 'group').some((group) => !/^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)?$/.test(group))) {
        judge.invalid('needs the name of an API group, with no version or wildcard; "" is the core group', at);
      }
    });
  },
};

function judgeStages(holder: object, at: Key, judge: Judge): void {
  if (selectStrings(holder, 'omitStages.*').every((stage) => STAGES.includes(stage))) return;
  judge.invalid(`takes only ${STAGES.join(', ')}`, [...at, 'omitStages']);
}
