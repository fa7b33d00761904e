import { isIP } from 'node:net';
import { splitList } from '../../plan/flags';
import { isDuration, isQuantity, parseBoolean, parseFloating, parseInteger } from '../notations';
import type { FlagType } from '../releases/tables';
import { takes, type ValueRule } from './rule';
import { splitPair } from './settings';

const integerFrom = (least: number, most: number) => (value: string) => {
  const number = parseInteger(value) ?? NaN;
  return number >= least && number <= most;
};
const isSwitch = (item: string) => parseBoolean(splitPair(item)[1]) !== undefined;

/** Each type of flag as Go parses it. */
export const TYPES: Record<FlagType, ValueRule> = {
  text: () => undefined,
  bool: takes('true or false', (value) => parseBoolean(value) !== undefined),
  int: takes('a whole number', integerFrom(-(2 ** 63), 2 ** 63)),
  int32: takes('a whole number of 32 bits', integerFrom(-(2 ** 31), 2 ** 31 - 1)),
  uint: takes('a whole number, 0 or more', integerFrom(0, 2 ** 64)),
  float: takes('a number', (value) => parseFloating(value) !== undefined),
  duration: takes('a duration with a unit no larger than hours, such as 90s or 48h', isDuration),
  quantity: takes('a quantity, such as 512 or 4Mi', isQuantity),
  ip: takes('an IP address', (value) => value === '' || isIP(value.trim())),
  'port-range': takes('a range of ports, such as 30000-32767', (value) => value === '' || parsePortRange(value)),
  switches: takes('a list such as Name=true,Other=false', (value) => splitList(value).every(isSwitch)),
};

export function parsePortRange(value: string): [first: number, last: number] | undefined {
  const [, low, sign, other = low] = /^(\d+)(?:([-+])(\d+))?$/.exec(value.trim()) ?? [];
  const high = Number(other) + (sign === '+' ? Number(low) : 0);
  return Number(low) <= high && high <= 65_535 ? [Number(low), high] : undefined;
}
