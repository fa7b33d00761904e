/** The notations of systemd.time(7). Where one is in doubt, it is taken to be valid. */

const UNIT = '[uµμm]s|[um]sec|s|sec|seconds?|m|min|minutes?|h|hr|hours?|d|days?|w|weeks?|M|months?|y|years?';
const SPAN = new RegExp(`^(?:\\+?(?:\\d+(?:\\.\\d+)?|\\.\\d+)(?![\\d.]) *(?:(?:${UNIT}) *)?)+$`);

const SHORTHAND = /^(minutely|hourly|daily|weekly|monthly|quarterly|yearly|ann?ually|(semi|bi)-?annually)$/i;
const DAY = '(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?';
const WEEKDAYS = new RegExp(`^${DAY}(?:(?:,|-|\\.\\.)${DAY})*,?$`, 'i');
const ZONE = /^(utc|[A-Z][\w+/-]*)$/;

export function isTimeSpan(text: string): boolean {
  return text === 'infinity' || SPAN.test(text.replace(/(?<=\D) +| +(?=\D)/g, ''));
}

/** Weekdays, a date, a time and a time zone, of which any may be left out. */
export function isCalendar(text: string): boolean {
  if (text.includes('%')) return true;
  const words = text.split(/\s+/);
  const parts = [(word: string) => SHORTHAND.test(word) || WEEKDAYS.test(word), isDate, isTime];
  const found = parts.filter((isPart) => isPart(words[0] ?? '') && words.shift());
  return found.length > 0 && (words.length === 0 || ZONE.test(words.join(' ')));
}

function isDate(word: string): boolean {
  const fields = word.split(/[-~]/);
  const limits = [2199, 12, 31].slice(-fields.length);
  return /^@\d+$/.test(word) || (fields.length > 1 && areWithin(fields, limits));
}

function isTime(word: string): boolean {
  const fields = word.split(':');
  return fields.length > 1 && areWithin(fields, [23, 59, 59]);
}

/** Each field is a star, or a list of numbers and ranges that may each repeat. */
function areWithin(fields: string[], limits: number[]): boolean {
  const isWithin = (item: string, limit = -1) => {
    const [, first, last = first] = /^(\d+)(?:\.\d+)?(?:\.\.(\d+)(?:\.\d+)?)?(?:\/\d+(?:\.\d+)?)?$/.exec(item) ?? [];
    return Number(first) <= limit && Number(last) <= limit;
  };
  return (
    fields.length <= limits.length &&
    fields.every((field, index) => field === '*' || field.split(',').every((item) => isWithin(item, limits[index])))
  );
}
