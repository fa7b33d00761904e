/** Text as editors save it (UTF-8 or UTF-16, with or without a BOM, any line ends), or undefined if it is not text. */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    return text.includes('\0') ? undefined : text.replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}

function encodingOf([first, second]: Uint8Array): string {
  // Without a BOM, the zero half of a leading ASCII character gives UTF-16 away.
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}
