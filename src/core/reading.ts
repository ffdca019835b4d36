/** How much text a tool call asks for, and how much of it the model would get. */
import type { Amount, Size, SizeLimits } from "../lib/stream/measure.ts";
import type { SourceFile } from "../lib/stream/source.ts";
import type { Stream } from "../lib/stream/stream.ts";
import type { LogLine } from "./lever.ts";

/** What a call asks for, before the mode, the caller and the client's own caps are weighed. */
export type Reading = SizedReading | UnsizedReading;

export interface SizedReading {
  sized: true;
  rule: "full_file_read" | "shell_full_read";
  sources: SourceFile[];
  /** The text that it asks for. */
  stream: Stream;
  size: Size;
  /** The limit that it is over. Undefined means that it is not oversized. */
  gate: keyof SizeLimits | undefined;
  /** A shell command that also does something other than read. */
  acts?: boolean;
  /** A shell command that will exit with an error. */
  fails?: boolean;
  /** A shell command that rewrites lines, so that only their number is certain. */
  rough?: boolean;
  /** A shell command that prints more than could be sized. */
  partial?: boolean;
}

export interface UnsizedReading {
  sized: false;
  rule: string;
  /** Set when it may be large for all we know, which is worth a log line. */
  doubt?: Pick<LogLine, "target" | "details">;
}

/** What the model gets after the client's own limits. */
export interface Delivery extends Amount {
  /** The limit that applies, in words. The amounts are then estimates. */
  cap?: string;
  /** The model gets an error or a short preview in place of the text. */
  stub?: boolean;
}

export interface Excerpt {
  /** Only a hint for the format: it is never opened. */
  path: string;
  /** May be a window that starts or ends in the middle of a construct. */
  text: string;
  firstLine: number;
}
