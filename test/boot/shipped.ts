/** What nodes have sent to the mock of CloudWatch Logs. */
import { until } from './lab';

/** A line that only this log has. The cloud controller cannot run here. */
const SIGNS = {
  audit: /^\{"kind":"Event","apiVersion":"audit.k8s.io\/v1".*\}$/,
  apiServer: /^I\d{4} .* Serving securely on .*:6443$/,
  authenticator: /^time=.*access granted/,
  controllerManager: /^I\d{4} .* Serving securely on .*:10257$/,
  scheduler: /^I\d{4} .* Serving securely on .*:10259$/,
  etcd: /^\{"level":"info".*ready to serve client requests/,
  journal: /^seeder\[\d+\]: kubeseed: revision \w+ is installed$/,
};

/** The messages of one type, from one instance or from all. */
export function shipped({ logs }, type, { id } = { id: '' }) {
  const streams = [...logs.groups].flatMap(([name, { streams }]) =>
    name.includes(`Logging${type}`) ? [...streams] : [],
  );
  return streams.flatMap(([name, events]) => (name.endsWith(id) ? events.map(({ message }) => message) : []));
}

export function arrives(rehearsal, type, instance, pattern = SIGNS[type]) {
  const probe = () => shipped(rehearsal, type, instance).some((line) => pattern.test(line));
  return until(`${pattern} in the ${type} log`, probe, 60);
}

export function allArrive(rehearsal, instance, types = Object.keys(SIGNS)) {
  return Promise.all(types.map((type) => arrives(rehearsal, type, instance)));
}
