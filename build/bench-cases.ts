/** The calls from a client that the benchmark times. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../src/lib/values.ts";
import { MOD_FACTS, STATUS } from "./sample-calls.ts";

export interface HookCase {
  name: string;
  mode?: "audit" | "outline";
  input?: Fields;
  /** The command is for the PowerShell tool, which the last release does not gate. */
  isPowerShell?: boolean;
  /** For a post-tool call: the text that the read returned. */
  result?: string;
  /** For the router, in place of a tool call. */
  prompt?: string;
  /** For `statusline`, in place of a hook call: the client's payload. */
  status?: Fields;
  /** For the mod, in place of a tool call: the event's facts. */
  mod?: Fields;
  /** Where the config is, if not only in the repository. */
  scope?: "user" | "both";
  /** A text that the reply must hold. Without it, there must be no reply. */
  reply?: string;
}

export const LINE = `${"x".repeat(39)}\n`;
export const FILES = {
  "small.txt": LINE.repeat(40),
  "medium.txt": LINE.repeat(600),
  "large.txt": LINE.repeat(2000),
  "program.ts": ownSource(1000),
};

const PASTE = `The import still stops at "row 7", and I don't see why.\n2026-12-01 10:00:00 WARN retrying (attempt 2)\n`;

export const CASES: HookCase[] = [
  { name: "Read, pass", input: { file_path: "small.txt" } },
  { name: "Read, audit", input: { file_path: "large.txt" }, mode: "audit" },
  { name: "Read, denial", input: { file_path: "large.txt" }, reply: "deny" },
  { name: "Read, 1 GB file", input: { file_path: "../huge.log", allow_large: true }, reply: "deny" },
  { name: "Bash, not a read", input: { command: "git status --short" } },
  { name: "Bash, pass", input: { command: "cat large.txt | head -20" } },
  { name: "Bash, denial", input: { command: "cat medium.txt" }, reply: "deny" },
  {
    name: "Bash, `nl` into `sed`",
    input: { command: "nl -ba large.txt | sed -n '1,500p'" },
    reply: "deny",
  },
  { name: "PowerShell, not a read", isPowerShell: true, input: { command: "git status --short" } },
  {
    name: "PowerShell, denial",
    isPowerShell: true,
    input: { command: "Get-Content large.txt | Select-Object -First 500" },
    reply: "deny",
  },
  { name: "Edit", input: { file_path: "small.txt", new_string: "x" } },
  {
    name: "Post-tool, pass",
    mode: "outline",
    input: { file_path: "small.txt" },
    result: FILES["small.txt"],
  },
  {
    name: "Post-tool, outline of 1,000 lines",
    mode: "outline",
    input: { file_path: "program.ts" },
    result: FILES["program.ts"],
    reply: "OUTLINE",
  },
  {
    name: "Prompt, rules only",
    prompt: "Add a --json flag to the list command, and cover it with a test.",
    reply: "standard",
  },
  { name: "Prompt of 100 KB", prompt: PASTE.repeat(1e5 / PASTE.length), reply: "deep" },
  {
    name: "Prompt of 1 MB",
    prompt: PASTE.repeat(1e6 / PASTE.length),
    reply: "deep",
  },
  { name: "Read, denial, user scope", scope: "user", input: { file_path: "large.txt" }, reply: "deny" },
  { name: "Read, denial, both scopes", scope: "both", input: { file_path: "large.txt" }, reply: "deny" },
  { name: "Mod, a conversation opens", scope: "user", mod: MOD_FACTS.open, reply: "follow" },
  { name: "Mod, a turn ends", scope: "user", mod: MOD_FACTS.idle, reply: "wake" },
  {
    name: "Status line",
    status: STATUS,
    reply: "250k/367k · next",
  },
];

/** Returns real code to read, taken from this project's own source. */
function ownSource(lines: number): string {
  const folder = join(import.meta.dir, "..", "src", "install");
  const texts = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"));
  return texts.join("").split("\n").slice(0, lines).join("\n");
}
