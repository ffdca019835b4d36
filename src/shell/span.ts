/**
 * Where in its file a command's output lies. Clients trim blank lines from output and cut long output in the middle,
 * so line numbers cannot be counted from the output alone. The file is consulted for positions only, never for text.
 */
import type { ToolResult } from "../core/event.ts";
import type { Excerpt, SizedReading } from "../core/reading.ts";
import { attempt } from "../lib/errors.ts";
import { Budget } from "../lib/stream/budget.ts";
import { openStream } from "../lib/stream/source.ts";
import { countNewlines } from "../lib/text.ts";
import { listChunks } from "./transforms.ts";

/** The file's lines from the first to the last that is not blank in the output. */
export interface OutputSpan {
  first: number;
  last: number;
  /** The line at which the output starts, blank or not. */
  start: number;
  /** The command puts a number before each line. */
  numbered: boolean;
}

export const MAX_SPAN_FILE_BYTES = 16 * 1024 * 1024;

/**
 * Finds the lines that a command prints. Undefined unless it prints one unbroken run of a file's lines, and nothing
 * else.
 */
export function findOutputSpan({ sources: [source], stream }: SizedReading): OutputSpan | undefined {
  if (!source || source.bytes > MAX_SPAN_FILE_BYTES) return undefined;
  // PowerShell prints lines without the carriage returns that the file has.
  const [file, printed] =
    attempt(() =>
      [openStream(source, new Budget()), stream].map((one) => listChunks(one).join("").replaceAll("\r\n", "\n")),
    ) ?? [];
  if (!file || !printed) return undefined;
  for (const numbered of [false, true]) {
    const text = (numbered ? stripLineNumbers(printed) : printed).trimEnd();
    const at = file.indexOf(text);
    if (at < 0) continue;
    // If the file holds the text twice, there is no telling which was printed.
    if (file.includes(text, at + 1)) return undefined;
    const start = 1 + countNewlines(file.slice(0, at));
    return { first: start + countLeadingBlankLines(text), last: start + countNewlines(text), start, numbered };
  }
  return undefined;
}

/** The parts of a result with their true first lines. Undefined if it is not what the command should have printed. */
export function placeResult(path: string, result: ToolResult, span: OutputSpan): Excerpt[] | undefined {
  const bare = (text: string): string => (span.numbered ? stripLineNumbers(text) : text);
  const head = { path, text: bare(result.text), firstLine: span.first - countLeadingBlankLines(bare(result.text)) };
  const headEnd = head.firstLine + countNewlines(head.text.trimEnd());
  if (result.tail === undefined) return headEnd === span.last ? [head] : undefined;
  const text = bare(result.tail);
  const firstLine = span.last - countNewlines(text.trimEnd());
  return headEnd < firstLine ? [head, { path, text, firstLine }] : undefined;
}

/** Strips line numbers as `nl` and `cat -n` write them. `nl` pads a line that it does not number. */
function stripLineNumbers(text: string): string {
  return text.replace(/(?<=^|\n)( {0,6}\d+\t| {7}(?=\n|$)| {0,6}\d+$)/g, "");
}

/** A byte-order mark, as a character or as bytes, is blank too. */
function countLeadingBlankLines(text: string): number {
  return countNewlines(text.match(/^(\uFEFF|\xEF\xBB\xBF)?[ \t\r\n]*/)?.[0] ?? "");
}
