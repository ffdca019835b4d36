import type { Adapter, Call } from "../clients/types.ts";
import type { Project } from "../config/project.ts";
import { attempt } from "../errors.ts";
import type { Assessment } from "./assess.ts";
import { enter, type Standing } from "./journal.ts";
import { appendLog, type LogLine } from "./log.ts";
import type { Amount } from "./measure.ts";
import { largestFirst } from "./source.ts";

const NOTHING: Amount = { lines: 0, bytes: 0 };

/** Stores and logs a call. True if it is to be held back, which it is only once that fact is stored. */
export function record(project: Project, client: Adapter, assessment: Assessment): boolean {
  const { call, reading, delivery = NOTHING, outcome, rule, config } = assessment;
  if (!outcome && delivery.bytes === 0) return false;
  const redirects = assessment.decision === "redirect";
  const claims = redirects && reading.sized ? reading.sources.map((source) => source.real) : [];
  const standing = store(project, call, delivery, claims);
  if (standing?.duplicate) return false;

  const who = whoCalled(client, call);
  if (outcome) {
    appendLog(project, { outcome, rule, ...(redirects && recovery(standing)), ...describe(assessment, who) });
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
  if (call && store(project, call, NOTHING, [])?.duplicate) return;
  const detail = `${message} ${whoCalled(client, call)}`;
  appendLog(project, { outcome: "degraded", rule: "optimizer_unavailable", detail, target: "-" });
}

function store({ stateDir }: Project, call: Call, delivered: Amount, claims: string[]): Standing | undefined {
  const { conversation, callId } = call;
  return stateDir && conversation
    ? attempt(() => enter(stateDir, conversation, { callId, delivered, claims }))
    : undefined;
}

/** What a redirect turns into when it may not go ahead. */
function recovery(standing: Standing | undefined): Pick<LogLine, "outcome" | "rule"> | undefined {
  if (!standing) return { outcome: "recovery_unavailable", rule: "state_write_failed" };
  return standing.holds ? undefined : { outcome: "redirect_exhausted", rule: "recovery_bound" };
}

function whoCalled(client: Adapter, call: Call | undefined): string {
  return `client=${client.id} conversation=${call?.conversation ?? "-"}`;
}

function describe({ call, reading, delivery }: Assessment, who: string): Pick<LogLine, "detail" | "target"> {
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
  return { detail: `${call.tool} ${sizes}${count} ${who}`, target: files[0]?.path ?? "-" };
}
