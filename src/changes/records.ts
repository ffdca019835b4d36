import type { Static, TSchema } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { parseVersioned } from "../lib/versioned-json.ts";
import type { Draft } from "./draft.ts";
import { hashOf } from "./ownership.ts";

/** One of our own JSON files, checked against its schema; the schema's defaults if it is absent. */
export function readRecord<T extends TSchema>(draft: Draft, name: string, schema: T): Static<T> {
  const text = draft.read(name);
  if (text === undefined) return Value.Create(schema);
  return parseVersioned(name, text, { schema, remedy: "restore the file or delete it" });
}

export function writeRecord(draft: Draft, name: string, record: unknown): void {
  writeBookkeeping(draft, name, `${JSON.stringify(record, null, 2)}\n`);
}

export function writeBookkeeping(draft: Draft, name: string, text: string): void {
  if (hashOf(draft.read(name) ?? "\0") !== hashOf(text)) draft.write(name, text, { quiet: true });
}
