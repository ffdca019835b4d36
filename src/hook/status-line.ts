/** Prints the status line for the payload on stdin. Whatever goes wrong, it prints nothing and exits 0. */
import { writeSync } from "node:fs";
import { parsePayload } from "../clients/shared/events.ts";
import { CLIENTS } from "../clients/table.ts";
import { loadCapabilities } from "../core/client.ts";
import { readStdin } from "../lib/stdin.ts";
import { asCount, asText, type Env } from "../lib/values.ts";
import { openProject } from "../project/open.ts";
import { renderStatusLine } from "../view/status-line.ts";

const STDIN_MILLISECONDS = 1000;
/** The columns that clients keep for their own padding. */
const PADDING = 4;

export async function runStatusLine(): Promise<void> {
  const timer = setTimeout(() => process.exit(0), STDIN_MILLISECONDS);
  try {
    const line = await composeLine(await readStdin(), Bun.env);
    if (line) writeSync(1, `${line}\n`);
    clearTimeout(timer);
  } catch {
    process.exit(0);
  }
}

async function composeLine(text: string, env: Env): Promise<string | undefined> {
  const payload = parsePayload(text);
  const client = (await loadCapabilities(CLIENTS, "statusLine")).find(({ statusLine }) =>
    statusLine.recognises(payload),
  );
  if (!client) return undefined;
  const { prices } = openProject(asText(payload.cwd) ?? process.cwd()).config;
  const columns = (asCount(env.COLUMNS) ?? Infinity) - PADDING;
  return renderStatusLine(client.statusLine.readState(payload, env), { now: Date.now(), columns, prices });
}
