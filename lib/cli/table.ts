/** Rows as aligned columns. */
export function table(rows: string[][]): string {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

/** To the second, in UTC. */
export function timeText(time: number | string): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}

/** Text without control characters, so that what a node wrote cannot steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}
