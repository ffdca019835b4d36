/** Turns the rows of one transcript into events. */
import { basename, dirname, sep } from "node:path";
import type { ClientSetup, ContextText, LogEvent, Pending, RowReader } from "../../../core/logs.ts";
import { readSettings } from "../../../lib/settings-files.ts";
import { asCount, asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { textsOfAttachment } from "./attachments.ts";
import { agentOf, readAnswer, readUserRow } from "./messages.ts";
import { Prefix } from "./prefix.ts";
import { openRequestReader, type Worker } from "./requests.ts";
import { UnitemisedSpend } from "./unitemised.ts";

const KNOWN_ROWS = new Set<unknown>(
  (
    "assistant user system progress attachment summary queue-operation file-history-snapshot pr-link last-prompt " +
    "custom-title ai-title agent-name tag mode permission-mode cost-state tools-used call-started atis-latch " +
    "api-request api-request-route api-request-shape api-request-blob bridge-session frame-link"
  ).split(" "),
);

const BILLING = new Map<unknown, ClientSetup["billing"]>([
  ["key", "key"],
  ["login", "subscription"],
]);

export function openTranscript(path: string): RowReader {
  const [outside = path, inside] = path.split(`${sep}subagents${sep}`);
  const meta = inside ? readSettings(dirname(path), `${basename(path, ".jsonl")}.meta.json`) : {};
  const [requestsIn, unitemised, prefix] = [openRequestReader(), new UnitemisedSpend(path), new Prefix()];
  const pending: Pending = new Map();
  const agentsByCall = new Map<unknown, string | undefined>();
  const setup: ClientSetup = {};
  let lastModel: string | undefined;
  let started = false;

  const readRequests = (row: Fields, worker: Worker | undefined): LogEvent[] => {
    for (const block of asList(dig(row, "message", "content")).map(asFields)) {
      if (agentOf(block)) agentsByCall.set(block.id, agentOf(block));
    }
    return requestsIn(row, worker).map((record) => {
      unitemised.noteRequest(record);
      if (!record.purpose && !record.thread) {
        if (prefix.changed) record.missReason ??= record.model === lastModel ? "prefix_changed" : "model_switch";
        lastModel = record.model;
      }
      return { kind: "request", record };
    });
  };

  const readContent = (row: Fields, thread: string | undefined): LogEvent[] => {
    if (row.type === "assistant") return readAnswer(row, pending, thread);
    if (row.type === "user") return readUserRow(row, pending, thread);
    let texts: ContextText[] = [];
    if (row.type === "api-request") prefix.noteRequest(row);
    else if (row.type === "api-request-shape") texts = prefix.readShape(row);
    else if (dig(row, "attachment", "type") === "prompt_snapshot")
      texts = prefix.readSnapshot(asFields(row.attachment));
    else if (row.type === "attachment") texts = thread ? textsOfAttachment(row) : prefix.readAttachment(row);
    return texts.map((text) => ({ kind: "text", text, thread }));
  };

  const readStep = (row: Fields, worker: Worker | undefined): LogEvent[] => {
    if (row.type === "cost-state" && !inside) return unitemised.settle(row);
    if (row.subtype === "compact_boundary") {
      if (!worker) unitemised.noteBoundary(row);
      const kept = worker?.thread ? [] : prefix.dropListings();
      return [describeCompaction(row, worker?.thread), ...kept.map((text): LogEvent => ({ kind: "text", text }))];
    }
    const requests = row.type === "assistant" ? readRequests(row, worker) : [];
    return requests.concat(readContent(row, worker?.thread));
  };

  const readRow = (row: Fields): LogEvent[] => {
    if (row.type === "progress") {
      // Older versions log a subagent's rows inside the parent's file.
      const startedBy = asText(row.parentToolUseID);
      const inner = { timestamp: row.timestamp, cwd: row.cwd, ...asFields(dig(row, "data", "message")) };
      return readStep(inner, { agent: agentsByCall.get(startedBy), startedBy, thread: startedBy ?? "worker" });
    }
    if (!inside && !row.isSidechain) return readStep(row, undefined);
    const thread = inside ? undefined : (asText(row.agentId) ?? "worker");
    return readStep(row, {
      agent: asText(meta.agentType ?? row.attributionAgent),
      startedBy: asText(meta.toolUseId),
      thread,
    });
  };

  /** Events of the rows that come before the first one with a folder, which `start` needs. */
  const early: LogEvent[] = [];
  return (row) => {
    if (!KNOWN_ROWS.has(row.type)) return undefined;
    const change = !inside && updateSetup(setup, row);
    const events: LogEvent[] = change ? [{ kind: "setup", setup: change }, ...readRow(row)] : readRow(row);
    if (started) return events;
    early.push(...events);
    if (!(row.cwd || row.type === "assistant" || row.type === "progress")) return [];
    started = true;
    if (row.parentUuid) unitemised.noteLostStart();
    // A fork's first rows may still name the session that they were copied from.
    const session = (row.isSidechain === true && !inside && asText(row.sessionId)) || basename(outside, ".jsonl");
    return [{ kind: "start", session, cwd: asText(row.cwd) }, ...early];
  };
}

function describeCompaction(row: Fields, thread: string | undefined): LogEvent {
  const { trigger, preTokens, postTokens } = asFields(row.compactMetadata);
  return {
    kind: "compaction",
    thread,
    trigger: trigger === "auto" || trigger === "manual" ? trigger : undefined,
    tokensBefore: asCount(preTokens),
    tokensAfter: asCount(postTokens),
  };
}

/** Gives the setup if the row changed it. */
function updateSetup(setup: ClientSetup, row: Fields): ClientSetup | undefined {
  const { version, interactive, billing } = setup;
  if (typeof row.version === "string") setup.version = row.version;
  if (typeof row.entrypoint === "string") setup.interactive = !/^sdk|^mcp$|github-action/.test(row.entrypoint);
  if (row.type === "api-request-route") setup.billing = BILLING.get(row.credential);
  const isSame = version === setup.version && interactive === setup.interactive && billing === setup.billing;
  return isSame ? undefined : { ...setup };
}
