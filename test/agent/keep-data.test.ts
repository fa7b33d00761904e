import { parseAllDocuments } from 'yaml';
import { withMarks } from '../../lib/agent/addons/keep-data';

const RENDERED = `kind: ConfigMap
metadata: {name: plain}
data: {mode: 0644}
---
kind: Namespace
metadata:
  name: bare
  annotations:
---
kind: PersistentVolumeClaim
metadata: {name: flow, annotations: {a: "1"}}
spec: {mode: 0644, text: "true", none: null}
---
kind: PersistentVolumeClaim
metadata: {name: scratch, annotations: {kubeseed/on-removal: delete}}
---
kind: Secret
metadata: {name: precious, annotations: {kubeseed/on-removal: keep}}
`;

const objectsOf = (text) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
const kept = (text) =>
  objectsOf(text).flatMap(({ metadata }) =>
    metadata.annotations?.['helm.sh/resource-policy'] === 'keep' ? metadata.name : [],
  );

test("what holds data gets Helm's mark, unless the object or the chart says otherwise", () => {
  expect([true, false].map((keepData) => kept(withMarks(RENDERED, keepData)))).toEqual([
    ['bare', 'flow', 'precious'],
    ['precious'],
  ]);
});

test('no value changes its type', () => {
  const contents = (text) => objectsOf(text).map(({ data, spec }) => data ?? spec);
  expect(contents(withMarks(RENDERED, true))).toEqual(contents(RENDERED));
});
