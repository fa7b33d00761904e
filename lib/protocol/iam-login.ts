/** What the plan and the deploy handler agree on about the authenticator's mappings. */

/** Not `mappings`: masters that have no relay follow that set, and would move their authenticator to our port. */
export const MAPPINGS_SET = 'iam-mappings';

/** Who a worker's role is in Kubernetes. It is safe because only EC2 can assume it, and names the session after the instance. */
export const NODE_IDENTITY = { username: 'system:node:{{SessionName}}', groups: ['system:nodes'] };
