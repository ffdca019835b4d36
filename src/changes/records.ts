import type { Static, TSchema } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { UserError } from "../lib/errors.ts";
import { parseJson } from "../lib/json.ts";
import type { Draft } from "./draft.ts";
import { hashOf } from "./ownership.ts";

/** One of our own JSON files, checked against its schema; the schema's defaults if it is absent. */
export function readRecord<T extends TSchema>(draft: Draft, name: string, schema: T): Static<T> {
  const text = draft.read(name);
  if (text === undefined) return Value.Create(schema);
  const record = parseJson(name, text);
  const problem = Value.Errors(schema, record).First();
  if (!problem) return record;
  const fix = problem.path === "/version" ? "upgrade token-optimizer" : "restore the file or delete it";
  throw new UserError(`${name}: ${problem.path}: ${problem.message.toLowerCase()}; ${fix}`);
}

export function writeRecord(draft: Draft, name: string, record: unknown): void {
  writeBookkeeping(draft, name, `${JSON.stringify(record, null, 2)}\n`);
}

export function writeBookkeeping(draft: Draft, name: string, text: string): void {
  if (hashOf(draft.read(name) ?? "\0") !== hashOf(text)) draft.write(name, text, { quiet: true });
}
