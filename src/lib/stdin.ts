import { UserError } from "./errors.ts";

const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;
/**
 * A limit on a payload's values, as each takes some 100 bytes once parsed. Marks inside strings count too, since a
 * tool's input may be JSON in a string.
 */
const MAX_VALUE_MARKS = 400_000;

/**
 * Reads all of stdin. It gives up as soon as the payload is over 16 MB, and refuses one with too many values to parse.
 */
export async function readStdin(what = "the payload"): Promise<string> {
  const reader = Bun.stdin.stream().getReader();
  const decoder = new TextDecoder();
  let text = "";
  let bytes = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    bytes += next.value.length;
    if (bytes > MAX_PAYLOAD_BYTES) throw new UserError(`${what} is over 16 MB`);
    text += decoder.decode(next.value, { stream: true });
  }
  if (text.length > MAX_VALUE_MARKS && hasTooManyValues(text)) {
    throw new UserError(`${what} has over 400,000 commas and opening brackets`);
  }
  // The pieces are freed before parsing makes further copies.
  if (bytes > MAX_PAYLOAD_BYTES / 8) Bun.gc(true);
  return text;
}

function hasTooManyValues(text: string): boolean {
  const mark = /[[{,]|\\u00(?:[57]b|2c)/gi;
  let marks = 0;
  while (marks <= MAX_VALUE_MARKS && mark.test(text)) marks++;
  return marks > MAX_VALUE_MARKS;
}
