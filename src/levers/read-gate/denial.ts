import { basename } from "node:path";
import type { HookClient } from "../../core/client.ts";
import type { Call, ToolRequest, Window } from "../../core/event.ts";
import type { SizedReading } from "../../core/reading.ts";
import type { Size } from "../../lib/stream/measure.ts";
import { type SourceFile, sortLargestFirst } from "../../lib/stream/source.ts";
import { plural, shellQuote, shortHash } from "../../lib/text.ts";
import { spellCharacterRead, spellLineRead } from "../../shell/powershell/spelling.ts";
import type { GateConfig } from "./config.ts";
import { resolveWorkerModel } from "./worker.ts";

/** The first words of a denial and of an outline, by which the probe and the logs recognise them. */
export const DENIAL_OPENING = "token-optimizer held back this read";
export const OUTLINE_OPENING = "token-optimizer: this is an OUTLINE, not the file";

const MAX_NAMED_FILES = 3;
const SUGGESTED_LINES = 200;
const SUGGESTED_BYTES = 4000;

/**
 * Words the denial for the model. The hook runs before the client's permission checks, so it gives sizes and paths,
 * never content.
 */
export function wordDenial(
  { request }: Call,
  { sources, size }: SizedReading,
  client: HookClient,
  config: GateConfig,
): string {
  const [largest, ...others] = sortLargestFirst(sources);
  if (!largest) throw new Error("a denial needs a file");
  const named = [largest, ...others].slice(0, MAX_NAMED_FILES).map(({ path }) => path);
  const unnamed = others.length + 1 - named.length;
  const files = named.join(", ") + (unnamed > 0 ? ` and ${plural(unnamed, "more file")}` : "");

  // Only the start of a huge file is counted in lines, so its size in bytes is given alone.
  const lines = size.moreLines && !size.moreBytes ? "" : `${plural(size.lines, "line")}, `;
  const asked = `${size.moreBytes ? "at least " : ""}${lines}${size.bytes} bytes`;
  const subject = others.length > 0 ? plural(others.length + 1, "file") : JSON.stringify(basename(largest.path));
  const ofFile = others.length === 0 && size.bytes !== largest.bytes ? ` (${largest.bytes} bytes in all)` : "";

  const first = (request.kind === "file" && request.window?.first) || 1;
  const part = spellPartCall(largest.path, { first }, size, client, config, request);
  const prompt = `<your one question> Read ${files}. Answer in at most ${config.summary_words} words.`;
  const budgets = [
    `${plural(config.max_delegations_per_task, "delegation")} a task`,
    plural(config.max_worker_retries, "retry", "retries"),
    `${config.max_worker_seconds} seconds`,
  ];

  return [
    `${DENIAL_OPENING} of ${subject}${ofFile}: ${asked}. Do one of these:`,
    `- For one part, or before an edit: ${part}.`,
    `- For a question about it, in the foreground: ${client.hooks.workerCall(config.worker_agent, prompt, nameTask(largest))}. ` +
      `The worker (${resolveWorkerModel(client, config)}) is read-only. It returns a verdict (complete, partial or blocked), ` +
      `paths and line ranges, short excerpts, what it skipped and its doubts. Budget: ${budgets.join(", ")}.`,
    "- For all of it: repeat the same call. A file is held back only once, so the repeat returns it.",
  ].join("\n");
}

/** A call for a part of the file that is itself within the limits. A `request` in PowerShell is answered in PowerShell. */
export function spellPartCall(
  path: string,
  window: Window,
  { lineWidth }: Size,
  client: HookClient,
  config: GateConfig,
  request?: ToolRequest,
): string {
  const inPowerShell = request?.kind === "shell" && request.isPowerShell ? client.hooks.powerShellCall : undefined;
  const fitting = Math.min(config.max_lines, Math.floor(config.max_bytes / lineWidth));
  if (fitting < 1) {
    const bytes = Math.min(config.max_bytes, SUGGESTED_BYTES);
    const command = inPowerShell ? spellCharacterRead(path, bytes) : `head -c ${bytes} ${shellQuote(path)}`;
    return `its lines are long, so take bytes in the shell: ${JSON.stringify(command)}`;
  }
  const count = Math.min(fitting, window.count ?? SUGGESTED_LINES);
  const { first } = window;
  const call = inPowerShell?.(spellLineRead(path, { first, count })) ?? client.hooks.rangedCall(path, first, count);
  return `${call}, with the range that you need`;
}

/** Derives a task name from the file's path, since a client may accept each name only once in a conversation. */
export function nameTask({ real }: SourceFile): string {
  return `read_${shortHash(real).slice(0, 6)}`;
}

/** Formats the worker's budgets as optimize.sh did, for `explain` and `doctor`. */
export function formatWorkerBudgets(config: GateConfig): string {
  return `delegations=${config.max_delegations_per_task} retries=${config.max_worker_retries} seconds=${config.max_worker_seconds}`;
}
