/** The fields of OpenCode's rows that the reader uses. */
import { attempt } from "../../../lib/errors.ts";
import { createScanner, parseFields, type Shape } from "../../../lib/json-scanner.ts";
import { type Fields, isFields } from "../../../lib/values.ts";
import type { Batch } from "./tables.ts";

/** A part of a 1.x message. What follows its text is often a second copy of that text, and is left unread. */
const PART: Shape = {
  ...parseFields("type tool callID synthetic ignored auto cost"),
  text: "measure",
  tokens: { ...parseFields("total input output reasoning"), cache: parseFields("read write") },
  state: {
    status: "parse",
    input: "measure",
    output: "measure",
    error: "measure",
    metadata: ({ status, input, output }, { type, tool, callID }) =>
      Boolean(type && tool && callID && status === "completed" && input && output),
  },
};

/** A block of a 2.x answer. */
const BLOCK: Shape = {
  ...parseFields("type id name"),
  text: "measure",
  state: { status: "parse", input: "measure", content: { text: "measure" }, error: { message: "measure" } },
};

/** A 2.x message of any type. */
const MESSAGE: Shape = {
  ...parseFields("agent name status reason outcome cost"),
  time: parseFields("created streamed completed"),
  model: parseFields("id providerID variant"),
  tokens: PART.tokens as Shape,
  text: "measure",
  summary: "measure",
  command: "measure",
  output: { output: "measure" },
  content: BLOCK,
};

const BYTE_ORDER_MARK = 0xfeff;
const SCANNERS = { part: createScanner(PART), block: createScanner(BLOCK), message: createScanner(MESSAGE) };

/** Parses a batch's rows. One that is not a JSON object is undefined. Unless `wantsText`, texts are only measured. */
export function parseBatch(
  kind: keyof typeof SCANNERS,
  { rows, bytes }: Batch<unknown>,
  wantsText: boolean,
): (Fields | undefined)[] {
  let end = 0;
  return rows.map(([, length]) => {
    const start = end;
    end += length;
    const scanned = wantsText ? undefined : SCANNERS[kind](bytes, start, end);
    return scanned ?? parseDocument(bytes.toString("utf8", start, end));
  });
}

/** Undefined for what is not a JSON object. */
export function parseDocument(text: string): Fields | undefined {
  const value: unknown = attempt(() => JSON.parse(text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text));
  return isFields(value) ? value : undefined;
}
