/** A range of rows, with both ends included. */
export interface RowSpan {
  first: number;
  last: number;
}

/** An excerpt as every reader sees it. A row is an index into `lines`. */
export interface OutlineSource {
  /** The text, without a byte-order mark or carriage returns at line ends. */
  text: string;
  lines: string[];
  firstLine: number;
  isLate(): boolean;
  /** Throws `TooSlow` once the time is up. */
  checkTime(): void;
  /**
   * Called for each part that a reader holds in memory, such as a key or a heading, with a `weight` if it takes the
   * room of several. Throws `TooLarge` past the limit.
   */
  countPart(weight?: number): void;
}

/** A named range of rows, both ends included. Its name and label are still raw text from the file. */
export interface OutlineSection {
  name: string;
  kind: string;
  first: number;
  last: number;
  label: string;
  /** A higher limit on the label's length, for a label that is the point of the outline, such as a table's header. */
  labelLimit?: number;
  children?: OutlineSection[];
}

export interface Structure {
  sections: OutlineSection[];
  summary?: string;
}

export class TooSlow extends Error {}
export class TooLarge extends Error {}

const MAX_PARTS = 50_000;

export function createSource(raw: string, firstLine: number, deadline: number): OutlineSource {
  const text = raw.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  const isLate = (): boolean => performance.now() >= deadline;
  const checkTime = (): void => {
    if (isLate()) throw new TooSlow();
  };
  let parts = 0;
  const countPart = (weight = 1): void => {
    parts += weight;
    if (parts > MAX_PARTS) throw new TooLarge();
  };
  return { text, lines, firstLine, isLate, checkTime, countPart };
}

/** A part of a source in another language, which starts on `row` and shares the source's limits. */
export function sliceSource(source: OutlineSource, text: string, row: number): OutlineSource {
  return { ...source, text, lines: text.split("\n"), firstLine: source.firstLine + row };
}

/** The column of a line's first character, or -1 for a blank line. */
export function measureIndent(line: string | undefined): number {
  return line?.search(/\S/) ?? -1;
}

export function clip(text: string, width: number): string {
  return text.length <= width ? text : `${text.slice(0, Math.max(0, width - 1)).toWellFormed()}…`;
}
