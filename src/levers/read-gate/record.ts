import { resolve } from "node:path";
import type { Group } from "../../config/mode.ts";
import type { Project } from "../../config/project.ts";
import type { Remedy } from "../../config/schema.ts";
import type { Adapter, Call } from "../../core/client.ts";
import { attempt } from "../../lib/errors.ts";
import { realTarget } from "../../lib/files.ts";
import type { Amount } from "../../lib/stream/measure.ts";
import { largestFirst } from "../../lib/stream/source.ts";
import { appendLog, type LogLine, signature } from "../../store/log.ts";
import type { Assessment } from "./assess.ts";
import { type Entry, enter, type FileRange, type Standing } from "./journal.ts";

/** Who a log line is about. */
export interface Caller {
  client: Adapter;
  group?: Group;
}

const NOTHING: Amount = { lines: 0, bytes: 0 };

/** Stores and logs a call. True if it is to be held back, which it is only once that fact is stored. */
export function record(project: Project, caller: Caller, assessment: Assessment, range?: FileRange): boolean {
  const { call, reading, delivery = NOTHING, outcome, rule, config } = assessment;
  if (!outcome && delivery.bytes === 0) return false;
  const { decision } = assessment;
  const holds = decision === "redirect" || decision === "outline";
  const claims = holds && reading.sized ? reading.sources.map((source) => source.real) : [];
  const standing = store(project, call, { delivered: delivery, claims, range, outlines: decision === "outline" });
  if (standing?.duplicate) return false;

  const who = whoCalled(caller, call);
  if (outcome) {
    appendLog(project, { outcome, rule, ...(holds && recovery(standing, decision)), ...describe(assessment, who) });
  }
  if (!standing || standing.holds) return Boolean(standing);

  const { lines, bytes } = standing.total;
  if (delivery.bytes > 0 && (lines > config.cumulative_lines || bytes > config.cumulative_bytes)) {
    const detail = `lines=${lines} bytes=${bytes} ${who}`;
    appendLog(project, { outcome: "cumulative_exceeded", rule: "cumulative_discovery", detail, target: "-" });
  }
  return false;
}

export function recordDegraded(project: Project, client: Adapter, message: string, call?: Call): void {
  recordEvent(project, { client }, call, { outcome: "degraded", rule: "optimizer_unavailable", detail: message });
}

/** Logs something that is not about a file, once however many registrations fire. */
export function recordEvent(
  project: Project,
  caller: Caller,
  call: Call | undefined,
  line: Omit<LogLine, "target">,
): void {
  if (call && store(project, call, {})?.duplicate) return;
  appendLog(project, { ...line, detail: `${line.detail} ${whoCalled(caller, call)}`, target: "-" });
}

export function recordEdit(project: Project, call: Call, paths: string[]): void {
  store(project, call, { edits: paths.flatMap((path) => attempt(() => realTarget(resolve(call.cwd, path))) ?? []) });
}

/** True if the overwrite is to be refused, which it is only once that fact is stored. */
export function recordRefusal(project: Project, caller: Caller, call: Call, files: string[]): boolean {
  if (!store(project, call, { refusals: files })) return false;
  const detail = `${call.tool} ${whoCalled(caller, call)}`;
  appendLog(project, { outcome: "write_refused", rule: "only_outlined", detail, target: files[0] ?? "-" });
  return true;
}

function store({ stateDir }: Project, { conversation, callId }: Call, entry: Partial<Entry>): Standing | undefined {
  if (!stateDir || !conversation) return undefined;
  return attempt(() => enter(stateDir, conversation, { callId, delivered: NOTHING, claims: [], ...entry }));
}

/** What holding back turns into when it may not go ahead. */
function recovery(standing: Standing | undefined, remedy: Remedy): Pick<LogLine, "outcome" | "rule"> | undefined {
  if (!standing) return { outcome: "recovery_unavailable", rule: "state_write_failed" };
  return standing.holds ? undefined : { outcome: `${remedy}_exhausted`, rule: "recovery_bound" };
}

function whoCalled({ client, group }: Caller, call: Call | undefined): string {
  return `${group ? `group=${group} ` : ""}${signature(client.id, call?.conversation)}`;
}

function describe({ call, reading, delivery, estimate }: Assessment, who: string): Pick<LogLine, "detail" | "target"> {
  if (!reading.sized) {
    return {
      detail: [call.tool, reading.doubt?.detail, who].filter(Boolean).join(" "),
      target: reading.doubt?.target ?? "-",
    };
  }
  const { lines, bytes, moreLines, moreBytes } = reading.size;
  const files = largestFirst(reading.sources);
  const sizes = `lines=${lines}${moreLines ? "+" : ""} bytes=${bytes}${moreBytes ? "+" : ""} delivered_bytes=${delivery?.bytes}`;
  const count = files.length > 1 ? ` files=${files.length}` : "";
  const weighed = estimate
    ? ` est_saving_usd=${estimate.saving_usd.toFixed(4)} est_cost_usd=${estimate.cost_usd.toFixed(4)}`
    : "";
  return { detail: `${call.tool} ${sizes}${count}${weighed} ${who}`, target: files[0]?.path ?? "-" };
}
