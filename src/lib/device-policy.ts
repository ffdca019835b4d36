/** Reads what device management installs: a property list on macOS, a registry value on Windows. */
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { attempt } from "./errors.ts";

/** A policy as text, with the file or registry key that holds it. */
export interface PolicyDocument {
  path: string;
  text: string;
}

const PREFERENCES = "/Library/Managed Preferences";
const TIMEOUT_MILLISECONDS = 2000;

/** Each policy is fetched once and cached, since a command reads the settings of many projects. */
const outputs = new Map<string, string | undefined>();

/** A domain's managed preferences: the user's, then the device's. Each is JSON, or with a `key` that one value. */
export function readManagedPreferences(domain: string, key?: string): PolicyDocument[] {
  if (process.platform !== "darwin") return [];
  const action = key ? ["-extract", key, "raw"] : ["-convert", "json"];
  return [join(PREFERENCES, userInfo().username), PREFERENCES].flatMap((folder) => {
    const path = join(folder, `${domain}.plist`);
    const text = existsSync(path) && readOutput(["/usr/bin/plutil", ...action, "-o", "-", path]);
    return text ? { path, text } : [];
  });
}

export function readRegistryPolicy(key: string, name: string): PolicyDocument[] {
  if (process.platform !== "win32") return [];
  const program = join(Bun.env.SystemRoot ?? "C:/Windows", "System32", "reg.exe");
  const text = parseRegistryValue(readOutput([program, "query", key, "/v", name]) ?? "");
  return text ? [{ path: key, text }] : [];
}

/** The text value that `reg query` printed, which can span lines. */
export function parseRegistryValue(output: string): string | undefined {
  return /^\s+\S+\s+REG_(?:EXPAND_)?SZ\s+([\s\S]*)/m.exec(output)?.[1]?.trim();
}

function readOutput(command: string[]): string | undefined {
  return outputs.getOrInsertComputed(command.join("\n"), () => {
    const result = attempt(() => Bun.spawnSync(command, { timeout: TIMEOUT_MILLISECONDS, windowsHide: true }));
    return result?.success ? result.stdout.toString() : undefined;
  });
}
