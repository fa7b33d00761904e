/** What the plan and the deploy handler agree on about the authenticator's mappings. */

/**
 * The live set of the IAM mappings. It must not be called `mappings`: masters of 0.1.0, which have no relay, follow a
 * set of that name, and would move their authenticator to the port in this one.
 */
export const MAPPINGS_SET = 'iam-mappings';

/**
 * Who a worker's IAM role is in Kubernetes. The session's name can be trusted, because only EC2 can assume the role,
 * and EC2 names the session after the instance.
 */
export const NODE_IDENTITY = { username: 'system:node:{{SessionName}}', groups: ['system:nodes'] };
