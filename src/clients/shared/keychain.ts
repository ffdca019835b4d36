/** A scratch home does not hide the macOS Keychain, which holds the user's logins and can open dialogs. */
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "../../lib/values.ts";
import { writeScratchFile } from "../../lib/write.ts";

/** 44 is how the real tool says that it has no such item. */
const STAND_IN = "#!/bin/sh\nexit 44\n";

/**
 * Claude Code reaches the Keychain through the `security` tool on PATH, and has no switch for that which keeps hooks. This
 * puts a stand-in first on PATH, in a scratch folder. A client that has such a switch sets it in its driver.
 */
export function hideKeychain(folder: string, env: Env): Env {
  if (process.platform !== "darwin") return env;
  const bin = join(folder, "no-keychain");
  writeScratchFile(join(bin, "security"), STAND_IN);
  chmodSync(join(bin, "security"), 0o755);
  return { ...env, PATH: [bin, env.PATH].join(delimiter) };
}
