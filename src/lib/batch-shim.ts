/**
 * On Windows, npm, pnpm and Yarn put a client on PATH as a batch file. No quote, percent sign or line break can be passed
 * through one safely, so the program that it starts is run in its place.
 */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "./errors.ts";
import { readText } from "./files.ts";
import type { Env } from "./values.ts";

/** The program's path from the batch file's own folder, followed by all of the arguments. */
const CALL = /"%~?dp0%?\\([^"\r\n]+)"\s+%\*/;
const MAX_SHIM_BYTES = 64 * 1024;

/** Any other command is returned as it is. */
export function bypassBatchShim(command: string[], env: Env): string[] {
  const [program = "", ...args] = command;
  const find = (name: string): string | null => Bun.which(name, { PATH: env.PATH ?? "" });
  const shim = find(program) ?? program;
  const relative = /\.cmd$/i.test(shim) && attempt(() => readText(shim, MAX_SHIM_BYTES))?.match(CALL)?.[1];
  if (!relative) return command;
  const [target, ownNode] = [join(dirname(shim), ...relative.split("\\")), join(dirname(shim), "node.exe")];
  if (/\.exe$/i.test(target)) return [target, ...args];
  const node = existsSync(ownNode) ? ownNode : find("node");
  return node && /\.[cm]?js$/i.test(target) ? [node, target, ...args] : command;
}
