import { selectMappings } from '../../spec/data';
import { keyed } from '../../spec/findings';
import type { Feature } from '../node-builder';

/** All files are one add-on, so that an object can move from one to another, and none has to come first. */
export const usersManifests: Feature = ({ spec, local, findings, addons }) => {
  const objects = keyed(spec.addons.manifests, 'addons', 'manifests').flatMap(([name, key]) => {
    const documents = local.yaml(name, key)?.values;
    if (!documents) return [];
    const whole = selectMappings(documents, '*').filter(({ apiVersion, kind }) => apiVersion && kind);
    if (documents.length === 0) findings.report('input-ignored', key, `${name} holds no object. Fill it, or drop it.`);
    if (whole.length < documents.length) {
      const message = `${name} has a document without apiVersion and kind. Give only Kubernetes objects.`;
      findings.report('value-invalid', key, message);
    }
    return whole;
  });
  if (objects.length > 0) addons.push({ name: 'manifests', objects, key: ['addons', 'manifests'] });
};
