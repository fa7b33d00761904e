import { manifest } from '../../lib/plan/addons/manifest';

const FLANNEL = { image: 'flannel:1', pluginImage: 'plugin:1', podCidr: '10.0.0.0/8', endpoint: 'api.example.com' };
const ofKind = (objects, kind) => objects.find((object) => object.kind === kind);

test('a blank inside a text takes text as it is', () => {
  const { data } = ofKind(manifest('flannel', { ...FLANNEL, podCidr: '$& <<image>>' }), 'ConfigMap');
  expect(JSON.parse(data['net-conf.json']).Network).toBe('$& <<image>>');
});

test('a blank that is a whole value takes any data', () => {
  const objects = manifest('kube-proxy', { image: 'proxy:1', endpoint: 'api.example.com', args: ['-a', '-b'] });
  expect(ofKind(objects, 'DaemonSet').spec.template.spec.containers[0].args).toEqual(['-a', '-b']);
});

test.each([
  ['a blank without a value', { endpoint: undefined }, 'has <<endpoint>>, which was given no value'],
  ['a value without a blank', { mtu: '1450' }, 'has no blank for mtu'],
  ['a list inside a text', { podCidr: ['10.0.0.0/8'] }, '<<podCidr>> takes only text'],
])('%s is an error', (_, change, message) => {
  expect(() => manifest('flannel', { ...FLANNEL, ...change })).toThrow(message);
});
