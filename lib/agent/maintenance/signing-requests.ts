/** Decides which certificates a kubelet may have. Kubernetes itself does not check the names in a request. */
import { readRequest } from '../../pki/requests';
import { JOIN_TOKEN_USER } from '../../protocol/generations';

const SERVING = 'kubernetes.io/kubelet-serving';
const CLIENT = 'kubernetes.io/kube-apiserver-client-kubelet';

export interface SigningRequest {
  readonly metadata: { readonly name: string };
  readonly spec: {
    readonly signerName: string;
    readonly username: string;
    readonly groups?: string[];
    readonly request: string;
  };
  readonly status?: { readonly conditions?: object[] };
}

export interface Evidence {
  /** Looks up an instance, which has to be running and to belong to this cluster. */
  readonly instance: (id: string) => Promise<{ names: string[]; isWorker: boolean } | undefined>;
  readonly isRegistered: (id: string) => Promise<boolean>;
}

/**
 * We judge every request for a serving certificate, and a request for a first client certificate that comes with the
 * workers' token.
 */
export function isOursToJudge({ spec, status }: SigningRequest): boolean {
  const byToken = spec.signerName === CLIENT && JOIN_TOKEN_USER.test(spec.username);
  return !status?.conditions?.length && (spec.signerName === SERVING || byToken);
}

/** Why a request must be denied, if it must. */
export async function objectionTo({ spec }: SigningRequest, evidence: Evidence): Promise<string | undefined> {
  const asked = readRequest(Buffer.from(spec.request, 'base64').toString());
  const id = /^system:node:(i-[0-9a-f]+)$/.exec(asked?.commonName ?? '')?.[1];
  if (!asked || !id) return "it is not in a node's name";
  const isServing = spec.signerName === SERVING;
  if (isServing && (spec.username !== asked.commonName || !spec.groups?.includes('system:nodes')))
    return `${spec.username} is not ${id}`;

  const instance = await evidence.instance(id);
  if (!instance) return `${id} is not a running instance of this cluster`;
  if (isServing) {
    const foreign = asked.names.filter((name) => !instance.names.includes(name));
    return foreign.length > 0 ? `${foreign.join(', ')} does not belong to ${id}` : undefined;
  }
  if (!instance.isWorker) return `${id} is not a worker`;
  return (await evidence.isRegistered(id)) ? `${id} has joined already` : undefined;
}
