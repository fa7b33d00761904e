import { type ScalarTag, stringify, type Tags } from 'yaml';
import { isLargeInteger, type LargeInteger, toBigInt } from '../data';
import { resolvePlain } from './scalars';

/** The library writes these as they are. libyaml rejects them, or reads them as line breaks. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** The library knows what YAML 1.1 would misread, but go-yaml has more numbers, and trips over some blocks. */
function needsCare(text: string): boolean {
  const isOddBlock = text.includes('\n') && /^[ \n]*(\t|$)/.test(text);
  return resolvePlain(text) !== text || text === '<<' || isOddBlock || text.search(UNPRINTABLE) >= 0;
}

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

const quotedString: ScalarTag = {
  tag: 'tag:yaml.org,2002:str',
  default: true,
  identify: (value) => typeof value === 'string' && needsCare(value),
  resolve: (text) => text,
  stringify: ({ value }) => JSON.stringify(value).replace(UNPRINTABLE, escaped),
};

const largeInteger: ScalarTag = {
  tag: 'tag:yaml.org,2002:int',
  default: true,
  identify: isLargeInteger,
  resolve: (text) => text,
  stringify: ({ value }) => String(toBigInt(value as LargeInteger)),
};

const OPTIONS = {
  version: '1.1',
  lineWidth: 0,
  aliasDuplicateObjects: false,
  // The merge tag would claim the text <<, and write it without quotes.
  customTags: (tags: Tags) => [
    quotedString,
    largeInteger,
    ...tags.filter((tag) => typeof tag === 'string' || !tag.tag.endsWith(':merge')),
  ],
} as const;

/** YAML that Kubernetes reads back as the same data. */
export function stringifyYaml(documents: readonly unknown[]): string {
  return documents.map((document) => stringify(document, OPTIONS)).join('---\n');
}
