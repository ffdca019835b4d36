import { advance, CHUNK_BYTES, type Stream } from "./stream.ts";

export interface Amount {
  lines: number;
  bytes: number;
}

export interface Size extends Amount {
  /** Measuring stopped early, so the figure is a lower bound. */
  moreLines: boolean;
  moreBytes: boolean;
  /** Mean bytes a line, over what was measured. */
  lineWidth: number;
  /** The start of the text, from which to estimate its tokens. */
  sample: string;
}

export interface SizeLimits {
  max_lines: number;
  max_bytes: number;
}

export const NO_LIMITS: SizeLimits = { max_lines: Infinity, max_bytes: Infinity };

/** No client delivers more than this by default, so a larger figure would change no decision. */
const HORIZON_BYTES = 256 * 1024;

/** The limit that an amount is over, if any. */
export function findExceededLimit({ lines, bytes }: Amount, limits: SizeLimits): keyof SizeLimits | undefined {
  if (lines > limits.max_lines) return "max_lines";
  return bytes > limits.max_bytes ? "max_bytes" : undefined;
}

/** Counts lines and bytes, and stops once the stream is known to be both oversized and past the horizon. */
export function measure(stream: Stream, limits: SizeLimits): Size {
  let newlines = 0;
  let lines = 0;
  let scanned = 0;
  let inWholeLines = 0;
  let stopped = false;
  let sample = "";
  stream.read((chunk) => {
    if (!chunk) return true;
    newlines += advance(chunk, "lines", 0, Infinity)[1];
    lines = newlines + Number(!chunk.endsWith("\n"));
    if (chunk.includes("\n")) inWholeLines = scanned + chunk.lastIndexOf("\n") + 1;
    if (scanned < CHUNK_BYTES) sample += chunk;
    scanned += chunk.length;
    const bytes = stream.bytes ?? scanned;
    stopped =
      bytes > HORIZON_BYTES && scanned !== stream.bytes && findExceededLimit({ lines, bytes }, limits) !== undefined;
    return !stopped;
  });
  return {
    lines,
    bytes: stopped ? (stream.bytes ?? scanned) : scanned,
    moreLines: stopped,
    moreBytes: stopped && stream.bytes === undefined,
    lineWidth: stopped && newlines > 0 ? inWholeLines / newlines : scanned / (lines || 1),
    sample,
  };
}
