/** Ports, and the probes and hooks that call them. */
import { type Mapping, selectStrings } from '../../spec/data';
import {
  all,
  at,
  between,
  doubt,
  exactlyOne,
  forbids,
  type Form,
  given,
  needs,
  oneOf,
  type Rule,
  rule,
  text,
  unique,
} from './rules';

const isPortName = (name: string) => /^(?=.{1,15}$)(?=.*[a-z])[a-z\d]+(-[a-z\d]+)*$/.test(name);
const PORT_NAME: Form = [isPortName, 'up to 15 lower-case letters, digits and hyphens, with at least one letter'];

export const portNumber = (path: string): Rule => between(path, 1, 65_535);
export const protocol = oneOf('protocol', 'TCP', 'UDP', 'SCTP');

export const portName = (path: string): Rule => text(path, [isPortName, "a number without quotes, or a port's name"]);

/** What tells one port from another. */
export const byPort =
  (field: string) =>
  ({ protocol = 'TCP', ...port }: Mapping) =>
    JSON.stringify([port[field], protocol]);

const handler = all(
  at('exec', needs('command')),
  at('httpGet|tcpSocket|grpc', needs('port'), portNumber('port'), portName('port')),
  oneOf('httpGet.scheme', 'HTTP', 'HTTPS'),
  at('httpGet.httpHeaders.*', needs('name'), text('name', [(name) => /^[-A-Za-z\d]+$/.test(name), "a header's name"])),
);

const PROBES = 'livenessProbe|readinessProbe|startupProbe';

export const portsAndProbes = all(
  at(
    'ports.*',
    needs('containerPort'),
    portNumber('containerPort'),
    between('hostPort', 0, 65_535),
    protocol,
    text('name', PORT_NAME),
  ),
  unique('ports.*', 'name'),

  at(
    PROBES,
    exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc'),
    handler,
    between('initialDelaySeconds|timeoutSeconds|periodSeconds|successThreshold|failureThreshold', 0),
    between('terminationGracePeriodSeconds', 1),
  ),
  at(
    'livenessProbe|startupProbe',
    rule(({ successThreshold }) => Number(successThreshold) > 1 && 'must have a successThreshold of 1'),
  ),
  forbids('readinessProbe.terminationGracePeriodSeconds', 'for a probe that stops nothing'),
  at('lifecycle.postStart|preStop', exactlyOne('exec', 'httpGet', 'tcpSocket', 'sleep'), handler),
  given(probesDeclaredPorts),
);

function probesDeclaredPorts(container: Mapping): Rule {
  const names = selectStrings(container, 'ports.*.name');
  const isDeclared = (name: string) => !isPortName(name) || names.includes(name);
  return doubt(
    text(`${PROBES}.httpGet|tcpSocket.port`, [isDeclared, "one of the container's ports, or the probe fails"]),
  );
}

export const onlyForSidecars = forbids(`${PROBES}|lifecycle`, 'in an init container without restartPolicy: Always');
