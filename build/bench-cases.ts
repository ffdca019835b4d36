/** The hook calls that the benchmark times, and their targets. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../src/lib/values.ts";

export interface Case {
  name: string;
  /** The most time that it may take, as a multiple of the empty executable's. Absent where there is none. */
  target?: number;
  executable?: string;
  mode?: "audit" | "outline";
  input?: Fields;
  /** For a post-tool call: the text that the read returned. */
  result?: string;
  /** For the router, in place of a tool call. */
  prompt?: string;
  /** The target is a multiple of the time of the case before this one. */
  againstPrevious?: boolean;
  /** What the reply must hold. Without it there must be none. */
  reply?: string;
  /** It has no memory target. */
  parses?: boolean;
}

export const LINE = `${"x".repeat(39)}\n`;
export const FILES = {
  "small.txt": LINE.repeat(40),
  "medium.txt": LINE.repeat(600),
  "large.txt": LINE.repeat(2000),
  "program.ts": ownSource(1000),
};

const PASTE = `The import still stops at "row 7", and I don't see why.\n2026-12-01 10:00:00 WARN retrying (attempt 2)\n`;

export const CASES: Case[] = [
  { name: "Empty executable", executable: "empty" },
  { name: "Read, pass", target: 2, input: { file_path: "small.txt" } },
  { name: "Read, audit", target: 2, input: { file_path: "large.txt" }, mode: "audit" },
  { name: "Read, denial", target: 2, input: { file_path: "large.txt" }, reply: "deny" },
  { name: "Read, 1 GB file", target: 3, input: { file_path: "../huge.log", allow_large: true }, reply: "deny" },
  { name: "Bash, not a read", target: 2.5, input: { command: "git status --short" } },
  { name: "Bash, pass", target: 2.5, input: { command: "cat large.txt | head -20" } },
  { name: "Bash, denial", target: 2.5, input: { command: "cat medium.txt" }, reply: "deny" },
  {
    name: "Bash, `nl` into `sed`",
    target: 2.5,
    input: { command: "nl -ba large.txt | sed -n '1,500p'" },
    reply: "deny",
  },
  { name: "Edit", target: 2, input: { file_path: "small.txt", new_string: "x" } },
  {
    name: "Post-tool, pass",
    target: 2,
    mode: "outline",
    input: { file_path: "small.txt" },
    result: FILES["small.txt"],
  },
  {
    name: "Post-tool, outline of 1,000 lines",
    target: 20,
    mode: "outline",
    input: { file_path: "program.ts" },
    result: FILES["program.ts"],
    reply: "OUTLINE",
    parses: true,
  },
  {
    name: "Prompt, rules only",
    target: 2.5,
    prompt: "Add a --json flag to the list command, and cover it with a test.",
    reply: "standard",
  },
  { name: "Prompt of 100 KB", prompt: PASTE.repeat(1e5 / PASTE.length), reply: "deep", parses: true },
  {
    name: "Prompt of 1 MB, against 100 KB",
    target: 10,
    againstPrevious: true,
    prompt: PASTE.repeat(1e6 / PASTE.length),
    reply: "deep",
    parses: true,
  },
];

/** Real code: this project's own. */
function ownSource(lines: number): string {
  const folder = join(import.meta.dir, "..", "src", "install");
  const texts = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"));
  return texts.join("").split("\n").slice(0, lines).join("\n");
}
