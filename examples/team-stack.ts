/** A team's stack, with a bucket and the pods that read it, on a cluster in another stack. */
import { App, Stack } from 'aws-cdk-lib';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { ControlPlane, Manifest, WorkerGroup } from 'cdk-kubeseed';

const app = new App();
const controlPlane = new ControlPlane(new Stack(app, 'Platform'), 'Cluster', {
  name: 'platform',
  kubernetesVersion: '1.36.3',
  serviceAccounts: { iamRoles: true },
});
new WorkerGroup(new Stack(app, 'Workers'), 'General', { controlPlane, name: 'general' });

const team = new Stack(app, 'Team');
const bucket = new s3.Bucket(team, 'Reports', { enforceSSL: true });
const reader = controlPlane.addServiceAccount('Reader', { namespace: 'reports', name: 'reader' });
bucket.grantRead(reader);

const container = {
  name: 'reader',
  image: 'registry.example.com/reader:1.4.0',
  env: [{ name: 'BUCKET', value: bucket.bucketName }],
};
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { namespace: reader.namespace, name: 'reader' },
  spec: {
    selector: { matchLabels: { app: 'reader' } },
    template: {
      metadata: { labels: { app: 'reader' } },
      spec: { serviceAccountName: reader.name, containers: [container] },
    },
  },
};
new Manifest(team, 'Reader', { controlPlane, objects: [deployment] }).node.addDependency(reader);
