import type { Mapping } from '../../spec/data';

export interface CustomKind {
  readonly kind: string;
  readonly plural: string;
  readonly isNamespaced?: boolean;
  /** Whether its status is a subresource. */
  readonly hasStatus?: boolean;
  /** The schemas of the fields of its spec that need one, such as for a default. */
  readonly fields?: Mapping;
}

const ANY_OBJECT = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** Definitions that take any fields. Upstream's full schemas run to hundreds of kilobytes, and no program reads them. */
export function definitions(apiVersion: `${string}/${string}`, kinds: readonly CustomKind[]): Mapping[] {
  const [group = '', version] = apiVersion.split('/');
  // The API server refuses a definition in one of Kubernetes's own groups that says nothing of its approval.
  const approval = group.endsWith('.k8s.io') && {
    annotations: { 'api-approved.kubernetes.io': 'unapproved, without its schema' },
  };
  return kinds.map(({ kind, plural, isNamespaced, hasStatus, fields }) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, ...approval },
    spec: {
      group,
      names: { kind, plural },
      scope: isNamespaced ? 'Namespaced' : 'Cluster',
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema: {
            openAPIV3Schema: {
              ...ANY_OBJECT,
              ...(fields && { properties: { spec: { ...ANY_OBJECT, properties: fields } } }),
            },
          },
          ...(hasStatus && { subresources: { status: {} } }),
        },
      ],
    },
  }));
}
