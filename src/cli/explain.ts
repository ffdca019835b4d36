import { resolve } from "node:path";
import { installableNamed } from "../clients/installable.ts";
import { detect } from "../clients/shared/detect.ts";
import { parseEvent, parsePayload } from "../clients/shared/events.ts";
import { DEFAULT_CLIENT, findHookClient, identifyClient } from "../clients/table.ts";
import { type HookClient, modelId } from "../core/client.ts";
import type { Project } from "../core/project.ts";
import { installedClients } from "../install/installation.ts";
import { explain, type ReadExplanation } from "../levers/read-gate/explain/explain.ts";
import { holdsBack } from "../levers/read-gate/mode.ts";
import type { Config } from "../levers/table.ts";
import { messageOf, usageError } from "../lib/errors.ts";
import { readStdin } from "../lib/stdin.ts";
import { asCount, type Fields } from "../lib/values.ts";
import { defineCommand, FLAGS, parseWholeNumber } from "./command.ts";
import { openCurrentInstallation, openInScope } from "./context.ts";
import { renderExplanation } from "./explanation.ts";
import { printJson } from "./output.ts";

export interface ExplainFlags {
  /** The file to explain. Without it, the payload's text is used, or else the payload on stdin. */
  path?: string;
  offset?: string;
  limit?: string;
  payload?: string;
  model?: string;
  context?: string;
  client?: string;
  config?: string;
  scope?: string;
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
    model: { type: "string", valueHint: "id", description: "The conversation's model, for the cost gate" },
    context: { type: "string", valueHint: "tokens", description: "The size of its context, for the cost gate" },
    client: FLAGS.client,
    config: FLAGS.config,
    scope: FLAGS.scope,
    json: FLAGS.json,
  },
  async run(args) {
    for (const flag of ["offset", "limit"] as const) parseWholeNumber(flag, args[flag]);
    const explanation = await answer({ ...args, path: args.file ?? args.path });
    if (args.json) printJson(explanation);
    else renderExplanation(explanation);
    return 0;
  },
});

export async function answer(question: ExplainFlags): Promise<ReadExplanation> {
  const { path, offset, limit, model } = question;
  const named = question.client
    ? (findHookClient(question.client) ?? (await installableNamed(question.client)))
    : await chooseDefaultClient();
  const read = path && named.hooks.readCall(resolve(path), { first: asCount(offset) ?? 1, count: asCount(limit) });
  const payload = read ? { tool_name: read.tool, tool_input: read.input } : await buildPayload(question);
  const client = identifyClient(named.id, payload);
  const event = parseEvent({ ...payload, ...(model && { model: modelId(client, model) }) }, client, Bun.env);
  const call = event?.kind === "tool" ? event : undefined;
  const project = openInScope(call?.cwd ?? process.cwd(), question);
  const contextTokens = parseWholeNumber("context", question.context);
  return explain(call, client, project, {
    version: await findClientVersion(client, project),
    contextTokens,
    env: Bun.env,
  });
}

async function chooseDefaultClient(): Promise<HookClient> {
  const installed = await openCurrentInstallation()
    .then(installedClients)
    .catch(() => undefined);
  return installed?.[0] ?? DEFAULT_CLIENT;
}

async function buildPayload({ payload }: ExplainFlags): Promise<Fields> {
  try {
    const text = payload ?? (process.stdin.isTTY ? "" : await readStdin());
    if (text.trim() === "") throw new Error("give a file to explain, or a hook payload on stdin");
    return parsePayload(text);
  } catch (error) {
    throw usageError(messageOf(error));
  }
}

/**
 * Finds the client's version. A hook is told it, but here the client must be run, so that is done only if it matters.
 */
async function findClientVersion(client: HookClient, { config }: Project<Config>): Promise<string | undefined> {
  if (!client.hooks.runningVersion || !holdsBack(config.mode)) return undefined;
  return client.hooks.runningVersion(Bun.env) ?? (await detect(client, Bun.env))?.version;
}
