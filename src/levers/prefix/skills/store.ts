/** The audit's own files. Each names its format and version, and a file that does not is never written over. */

import type { Static, TSchema } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { applySteps } from "../../../changes/apply.ts";
import { attempt, UserError } from "../../../lib/errors.ts";
import { readBytes, readText } from "../../../lib/files.ts";
import { toJson } from "../../../lib/text.ts";
import { asFields } from "../../../lib/values.ts";
import { resolveWritable } from "../../../lib/write.ts";

export interface Format<T extends TSchema> {
  name: string;
  version: number;
  schema: T;
  /** What to do about a file that cannot be used. */
  remedy: string;
}

const MAX_BYTES = 16 * 1024 * 1024;

/** Undefined if there is no such file. Keys that the schema does not have are dropped. */
export function readStored<T extends TSchema>(
  path: string,
  { name, version, schema, remedy }: Format<T>,
): Static<T> | undefined {
  const text = readText(path, MAX_BYTES);
  if (text === undefined) return undefined;
  const refusal = (cause: string): UserError => new UserError(`${path} ${cause}. It was left as it is: ${remedy}`);
  // The parser's message quotes the text, and the file may be a link to a private one.
  const parsed: unknown = attempt(() => JSON.parse(text));
  if (parsed === undefined) throw refusal("is not valid JSON");
  const { format, version: found, ...data } = asFields(parsed);
  if (format !== name) throw refusal(`is not a "${name}" file`);
  if (typeof found === "number" && found > version) {
    throw new UserError(
      `${path} has version ${found}, and this token-optimizer reads up to ${version}. Upgrade it, or ${remedy}`,
    );
  }
  if (found !== version) throw refusal("has no valid version");
  const fault = Value.Errors(schema, data).First();
  if (fault)
    throw refusal(
      `has a wrong value at ${fault.path.slice(1)}: ${JSON.stringify(fault.value)?.slice(0, 60) ?? "it is missing"}`,
    );
  return Value.Clean(schema, data);
}

export function writeStored<T extends TSchema>(path: string, format: Format<T>, data: Static<T>): void {
  const target = resolveWritable(path);
  readStored(target, format);
  const fault = Value.Errors(format.schema, data).First();
  if (fault) throw new UserError(`${fault.path.slice(1)} cannot be ${fault.value}; nothing was saved`);
  const text = `${toJson({ format: format.name, version: format.version, ...asFields(data) }, 2)}\n`;
  applySteps([{ kind: "edit", path: target, before: readBytes(target, MAX_BYTES), after: Buffer.from(text) }]);
}
