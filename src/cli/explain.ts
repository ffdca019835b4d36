import { resolve } from "node:path";
import { adapterFor, adapterNamed } from "../clients/adapters.ts";
import { detect } from "../clients/detect.ts";
import { LIFECYCLES, lifecycleNamed } from "../clients/lifecycles.ts";
import { parseCall, parsePayload } from "../clients/payload.ts";
import type { Adapter } from "../clients/types.ts";
import { openProject, type Project } from "../config/project.ts";
import { workerBudgets } from "../config/worker.ts";
import { attempt, messageOf, usageError } from "../errors.ts";
import { readStdin } from "../hook/stdin.ts";
import { installedClients, openInstallation } from "../install/installation.ts";
import { type Explanation, explain } from "../reads/explain.ts";
import { describeMode } from "../reads/mode.ts";
import { asCount, type Fields } from "../values.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { heading, labelled, printJson, say } from "./output.ts";

export interface Question {
  /** A path, with its window; else a payload's text; else the payload on stdin. */
  path?: string;
  offset?: string;
  limit?: string;
  payload?: string;
  client?: string;
  config?: string;
}

export const explainCommand = defineCommand({
  name: "explain",
  description: "Show what the hook would do with a file, or with a payload on stdin, and why. Writes nothing",
  example: "explain src/app.ts --offset 200 --limit 500",
  args: {
    file: { type: "positional", required: false, description: "The file to read" },
    path: { type: "string", valueHint: "file", description: "The same, as a flag" },
    offset: { type: "string", valueHint: "n", description: "The first line, counted from 1" },
    limit: { type: "string", valueHint: "n", description: "The number of lines" },
    client: FLAGS.client,
    config: FLAGS.config,
    json: FLAGS.json,
  },
  async run(args) {
    for (const flag of ["offset", "limit"] as const) {
      if (!/^\d+$/.test(args[flag] ?? "0")) throw usageError(`--${flag} must be a whole number, not ${args[flag]}`);
    }
    const explanation = await answer({ ...args, path: args.file ?? args.path });
    if (args.json) printJson(explanation);
    else renderExplanation(explanation);
    return 0;
  },
});

export async function answer(question: Question): Promise<Explanation> {
  const { path, offset, limit, config } = question;
  const named = question.client
    ? (adapterNamed(question.client) ?? lifecycleNamed(question.client).adapter)
    : defaultClient();
  const read = path && named.readCall(resolve(path), { first: asCount(offset) ?? 1, count: asCount(limit) });
  const payload = read ? { tool_name: read.tool, tool_input: read.input } : await payloadOf(question);
  const client = adapterFor(named.id, payload);
  const call = parseCall(payload, client, Bun.env);
  const project = openProject(call?.cwd ?? process.cwd(), config);
  return explain(call, client, project, await versionOf(client, project), Bun.env);
}

export function renderExplanation(explanation: Explanation): void {
  const { config, gate, requested_lines: lines, requested_bytes: bytes, client_cap: cap } = explanation;
  const known = (value: unknown, suffix = ""): string => (value === null ? "unknown" : `${value}${suffix}`);
  const yesNo = (value: boolean | null): string => (value === null ? "unknown" : value ? "yes" : "no");
  const atLeast = explanation.at_least ? " or more" : "";
  const rows = {
    path: explanation.path ?? "-",
    "total lines": known(explanation.total_lines),
    "requested lines": known(lines, atLeast),
    "requested bytes": known(bytes, `${atLeast} (${explanation.bytes_estimated ? "estimated" : "measured"})`),
    "delivered bytes": known(explanation.delivered_bytes, cap ? ` (estimated: ${cap})` : ""),
    "counts as whole file": yesNo(explanation.whole_file),
    max_lines: config.max_lines,
    max_bytes: config.max_bytes,
    default_read_limit: `${config.default_read_limit} (platform: ${explanation.client})`,
    "configured mode": explanation.configured_mode,
    "effective mode": describeMode({
      mode: explanation.effective_mode,
      override: explanation.mode_override ?? undefined,
    }),
    enabled: `${config.enabled}`,
    "worker agent": config.worker_agent,
    "worker model": `${explanation.worker_model} (requested; not verified)`,
    "worker budgets": workerBudgets(config),
    "cumulative limits": `lines=${config.cumulative_lines} bytes=${config.cumulative_bytes} (advisory)`,
    classification: explanation.classification,
    gate: gate ? `${gate} (${gate === "max_lines" ? lines : bytes} > ${config[gate]})` : "none",
    decision: explanation.decision,
    rule: explanation.rule,
    degraded: yesNo(explanation.degraded),
  };
  for (const [label, value] of Object.entries(rows)) labelled(label, value);
  for (const { severity, message } of explanation.problems) labelled(`config ${severity}`, message);
  for (const line of explanation.advice) labelled("what to change", line);
  if (explanation.reason) heading("The model would be told:");
  for (const line of explanation.reason?.split("\n") ?? []) say(line);
}

function defaultClient(): Adapter {
  const installed = attempt(() => installedClients(openInstallation(openProject(process.cwd()), Bun.env)));
  return (installed?.[0] ?? LIFECYCLES[0]).adapter;
}

async function payloadOf({ payload }: Question): Promise<Fields> {
  try {
    const text = payload ?? (process.stdin.isTTY ? "" : await readStdin());
    if (text.trim() === "") throw new Error("give a file to explain, or a hook payload on stdin");
    return parsePayload(text);
  } catch (error) {
    throw usageError(messageOf(error));
  }
}

/** The hook is told the version by its client. Here the client is asked, and only if the answer matters. */
async function versionOf(client: Adapter, { config }: Project): Promise<string | undefined> {
  const lifecycle = LIFECYCLES.find(({ adapter }) => adapter === client);
  if (!client.versionVariable || !lifecycle || config.mode !== "redirect") return undefined;
  return Bun.env[client.versionVariable] ?? (await detect(lifecycle, Bun.env))?.version;
}
