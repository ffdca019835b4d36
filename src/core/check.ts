/** The lines that `doctor` prints, and what a lever is given in order to add its own. */
import type { Env } from "../lib/values.ts";
import type { Client, Configurable, Installable } from "./client.ts";
import type { Registration, Trigger } from "./client-setup.ts";
import type { SharedConfig } from "./config.ts";
import type { Project } from "./project.ts";

/** `doctor` prints a headline even when it is ok. A note is a problem of a client that the user does not use here. */
export type Check = { label: string; value: string; headline?: true } & (
  | { status: "ok" }
  | { status: "note" | "warning" | "broken"; fix: string }
);

/** A lever's checks for one client. The headlines come before those of the hook itself, and the details after. */
export interface LeverChecks {
  headlines?: Check[];
  details: Check[];
}

export interface SettingCheckContext<Config extends SharedConfig> {
  project: Project<Config>;
  client: Configurable;
  /** The client's version, if it is installed and says. */
  version: string | undefined;
  env: Env;
  cwd: string;
  files: FileReader;
}

export interface CheckContext<Config extends SharedConfig> extends SettingCheckContext<Config> {
  client: Installable;
  /** Splits the registrations for these triggers by whether the client's hook file has them. */
  findRegistrations(...triggers: Trigger[]): { present?: Registration[]; missing?: Registration[] };
  /** Set for `status`, which starts no client unless it must. The version is then often unknown. */
  isQuick?: boolean;
  /** The checks of whether our hook runs at all. */
  hookChecks: Check[];
}

/** Reads a repository's files by name. */
export interface FileReader {
  read(name: string): string | undefined;
}

export function ok(label: string, value: string): Check {
  return { label, value, status: "ok" };
}

export function warning(label: string, value: string, fix: string): Check {
  return { label, value, status: "warning", fix };
}

/** Makes the check for a fault that keeps the product from working. Any such check makes `doctor` exit 1. */
export function broken(label: string, value: string, fix: string): Check {
  return { label, value, status: "broken", fix };
}

export function adviseSetup({ id }: Client): string {
  return `run: token-optimizer setup --client ${id}`;
}

export const SWITCHES_LABEL = "hooks allowed";

/** One line for the settings that can switch hooks off. Each finding is a setting and the file that has it. */
export function buildSwitchesCheck(findings: [setting: string, file: string][], lookedFor: string): Check {
  if (findings.length === 0) return ok(SWITCHES_LABEL, `yes (${lookedFor})`);
  const list = findings.map(([setting, file]) => `${setting} in ${file}`).join("; ");
  return broken(SWITCHES_LABEL, `no: ${list}`, "take that setting out, or ask whoever manages the file to");
}
