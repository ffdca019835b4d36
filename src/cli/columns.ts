/** Fits a table's columns into a terminal. */

export const GAP = "  ";
/** A column is never wrapped narrower than this. If that is not enough, the table is shown row by row. */
const NARROWEST_TEXT = 24;

export function measureWidths(lines: string[][]): number[] {
  return (lines[0] ?? []).map((_, column) =>
    lines.reduce((widest, cells) => Math.max(widest, Bun.stringWidth(cells[column] ?? "")), 0),
  );
}

/** Narrows the widest columns until the table fits. Returns undefined if it cannot. */
export function fitWidths(widths: number[], room: number): number[] | undefined {
  const fit = [...widths];
  const isOver = (): boolean => fit.reduce((total, width) => total + width + GAP.length, -GAP.length) > room;
  while (isOver()) {
    const widest = Math.max(...fit);
    if (widest <= NARROWEST_TEXT) return undefined;
    fit[fit.indexOf(widest)] = Math.min(widest - 1, room);
  }
  return fit;
}

/** Wraps one row into lines of cells. */
export function wrapRow(cells: string[], widths: number[]): string[][] {
  const parts = cells.map((cell, column) => {
    const width = widths[column] ?? 0;
    return Bun.stringWidth(cell) > width ? Bun.wrapAnsi(cell, width, { hard: true }).split("\n") : [cell];
  });
  const height = Math.max(...parts.map(({ length }) => length));
  return Array.from({ length: height }, (_, line) => parts.map((part) => part[line] ?? ""));
}
