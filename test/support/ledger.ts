/** Ledgers from made-up events, with no client's log format in between. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { claude } from "../../src/clients/claude/client.ts";
import { deferPart, listConversations } from "../../src/ledger/assemble.ts";
import { loadConversation } from "../../src/ledger/listing.ts";
import { readPart } from "../../src/ledger/part.ts";
import { SCRATCH } from "./repo.ts";
import { jsonl, TIME } from "./transcripts.ts";

const logs = { marks: ["kind"], reader: () => (row) => [row] };

export function partOf(events, { session = "session", cwd = "/repo", client = claude, noteTakers = {} } = {}) {
  const path = join(mkdtempSync(join(SCRATCH, "log-")), "events.jsonl");
  writeFileSync(path, jsonl([{ kind: "start", session, cwd }, ...events]));
  return readPart(path, { ...client, logs }, noteTakers);
}

export const request = (id, cacheWrite, cacheRead, output, { minute = 0, input = 0, ...more } = {}) => ({
  kind: "request",
  record: {
    id,
    time: Date.parse(TIME) + minute * 60_000,
    model: "claude-opus-5-6",
    actor: "parent",
    tokens: { input, cacheWrite, cacheWrite1h: 0, cacheRead, output },
    ...more,
  },
});

export const result = (tool, input, output) => ({ kind: "tool", use: { id: "call", tool, input, output } });

export const assembleLedger = (parts, since) => listConversations(parts.map(deferPart), since).map(loadConversation);
