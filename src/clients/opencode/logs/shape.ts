/** The fields of OpenCode's rows that the reader uses. */
import { attempt } from "../../../lib/errors.ts";
import { createScanner, parseFields, type Shape } from "../../../lib/json-scanner.ts";
import { type Fields, isFields } from "../../../lib/values.ts";

export type Parser = (rows: [unknown, Uint8Array | null, ...unknown[]][], wantsText: boolean) => (Fields | undefined)[];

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
const SPARE_BYTES = 2e6;

/**
 * Each of these parses rows that have their data in the second column. One that is not a JSON object gives undefined.
 * Unless `wantsText`, a text is only measured, and can be decoded until the same function is called again.
 */
export const parseParts = createParser(PART);
export const parseBlocks = createParser(BLOCK);
export const parseMessages = createParser(MESSAGE);

/** Undefined for what is not a JSON object. */
export function parseDocument(text: string): Fields | undefined {
  const value: unknown = attempt(() => JSON.parse(text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text));
  return isFields(value) ? value : undefined;
}

/** The rows are put end to end, because the scanner is quickest where it can compare a row with the one before. */
function createParser(shape: Shape): Parser {
  const scan = createScanner(shape);
  let spare: Buffer | undefined;
  return (rows, wantsText) => {
    spare ??= Buffer.allocUnsafeSlow(SPARE_BYTES);
    const length = rows.reduce((total, [, data]) => total + (data?.length ?? 0), 0);
    const bytes = length > spare.length ? Buffer.allocUnsafeSlow(length) : spare.subarray(0, length);
    let end = 0;
    return rows.map(([, data]) => {
      if (!data) return undefined;
      const start = end;
      end += data.length;
      bytes.set(data, start);
      return (wantsText ? undefined : scan(bytes, start, end)) ?? parseDocument(bytes.toString("utf8", start, end));
    });
  };
}
