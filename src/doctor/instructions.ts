/** Whether the model gets our instruction block, for a client that delegates only when told to. */
import { blockEnd, blockState } from "../changes/block.ts";
import type { Draft } from "../changes/draft.ts";
import { holdsBack } from "../config/mode.ts";
import type { Check } from "../core/check.ts";
import { broken, ok, warning } from "../core/check.ts";
import type { Mode } from "../core/config.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { findInstructionFile, readInstructionLimit } from "../install/instructions.ts";
import { attempt } from "../lib/errors.ts";
import type { Env } from "../lib/values.ts";

export function instructionChecks(files: Draft, client: Lifecycle, mode: Mode, env: Env): Check[] {
  const label = "instructions";
  const { adapter, instructionLimit: limit } = client;
  const file = findInstructionFile(files, client);
  if (!file || !limit) return [];
  const setup = `run: token-optimizer setup --client ${adapter.id}`;
  const text = attempt(() => files.read(file)) ?? "";
  if (blockState(text) === "absent") return [warning(label, `${file} lacks our block`, setup)];

  const bytes = readInstructionLimit(files, limit, env);
  const cut = `${adapter.name} reads only the first ${bytes} bytes of ${file}`;
  const raise = `raise ${limit.key} in ${limit.file}`;
  if (blockEnd(text) > bytes) {
    const problem = holdsBack(mode) ? broken : warning;
    const fix = blockState(text) === "pristine" && bytes > 0 ? setup : raise;
    return [problem(label, `${cut}, so our block does not reach the model`, fix)];
  }
  if (Buffer.byteLength(text) <= bytes) return [ok(label, `our block is in ${file}`)];
  const hasRoom = blockState(files.read(limit.file) ?? "") !== "absent";
  if (hasRoom) return [ok(label, `our block is in ${file}; ${cut}`)];
  return [warning(label, `${cut}, and our block takes some of them from your text`, `${raise}, or ${setup}`)];
}
