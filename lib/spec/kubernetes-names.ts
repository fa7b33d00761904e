/** Kubernetes's rules for names, from k8s.io/apimachinery/pkg/util/validation. */

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const DNS_LABEL = new RegExp(`^${LABEL}$`);
const DNS_SUBDOMAIN = new RegExp(`^${LABEL}(?:\\.${LABEL})*$`);
const NAME_PART = /^[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?$/;

/** The name of a namespace, a container or a volume. */
export const isDnsLabel = (text: string): boolean => text.length <= 63 && DNS_LABEL.test(text);

/** The name of most objects. Kubernetes limits only the whole, and not each part between dots. */
export const isDnsSubdomain = (text: string): boolean => text.length <= 253 && DNS_SUBDOMAIN.test(text);

/** The value of a label or a taint, which may be empty. */
export const isLabelValue = (text: string): boolean => text === '' || (text.length <= 63 && NAME_PART.test(text));

/** The key of a label or a taint: a name, with or without a domain and a slash before it. */
export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return (slash < 0 || isDnsSubdomain(text.slice(0, slash))) && name !== '' && isLabelValue(name);
}

/** The name of a static pod's environment variable. The API server takes more. */
export const isVariableName = (text: string): boolean => /^(?!\.$|\.\.)[-._A-Za-z][-.\w]*$/.test(text);
