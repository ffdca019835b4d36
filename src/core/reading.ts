/** How much text a tool call asks for, and how much of it the model would get. */
import type { Amount, Size, SizeLimits } from "../lib/stream/measure.ts";
import type { SourceFile } from "../lib/stream/source.ts";
import type { Stream } from "../lib/stream/stream.ts";
import type { LogLine } from "./lever.ts";

/** What a call asks for, before the mode, the caller and the client's own caps are taken into account. */
export type Reading = SizedReading | UnsizedReading;

export interface SizedReading {
  sized: true;
  rule: "full_file_read" | "shell_full_read";
  sources: SourceFile[];
  /** The text that the call asks for. */
  stream: Stream;
  size: Size;
  /** The limit that the read exceeds, or undefined if it is not oversized. */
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
  /** Set if the read could be large, so that it is logged although it could not be sized. */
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
  /** The path is only a hint for the format. The file is never opened. */
  path: string;
  /** The text may start or end in the middle of a construct. */
  text: string;
  firstLine: number;
}
