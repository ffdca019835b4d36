/** What `skills setup` can find out without asking. */
import type { Step, Thread } from "../core/ledger.ts";
import { readLedger } from "../ledger/read.ts";
import { isAtOrUnder } from "../lib/files.ts";
import { sum } from "../lib/statistics.ts";
import { realPath, statPath } from "../lib/walk.ts";
import type { Answers } from "./answers.ts";
import type { Builtin, ClientInstall, Recording, SkillHost } from "./capability.ts";
import { type AuditContext, surveySkills } from "./context.ts";
import { type ListingEntry, renderBareLine } from "./listing.ts";

const DAYS = 30;

export interface SkillUsage {
  days: number;
  conversations: number;
  /** Only the requests of main conversations count here. */
  requests: number;
  subagent_requests: number;
  /** The model that most requests went to. */
  model: string | undefined;
  cache_ttl: Answers["cache_ttl"];
  invocations: Record<string, number>;
}

export interface ListingCheck {
  source: "transcript" | "probe";
  at: string;
  identical: number;
  different: string[];
  only_recorded: string[];
  only_ours: string[];
  builtins: Builtin[];
  builtin_chars: number;
}

export interface Detection {
  install: ClientInstall | undefined;
  usage: SkillUsage;
  listing: ListingCheck | undefined;
}

/** `probe` says when to run the client: "always", "never", or only with no listing recorded in this repository. */
export async function detectSetup(
  context: AuditContext,
  probe: "always" | "never" | "if needed",
  progress: (share: number) => void,
): Promise<Detection> {
  const { host, env, root, cap } = context;
  const since = Date.now() - DAYS * 86_400_000;
  const { invocations, recordings } = host.history(env, since);
  const usage = { ...measureUsage(context, since, progress), invocations: Object.fromEntries(invocations) };
  const install = await host.install(env);

  const recorded = recordings.find(({ cwd }) => cwd && isAtOrUnder(root, realPath(cwd))) ?? recordings[0];
  if (install?.runnable && (probe === "always" || (probe === "if needed" && !recorded))) {
    const entries = surveySkills(context, []).listing.entries.filter(
      ({ status }) => status === "listed" || status === "demoted",
    );
    const captured = await host.capture(
      install,
      entries.map(({ skill }) => skill),
      cap.value,
      env,
    );
    if (captured) return { install, usage, listing: compareListing(captured, entries, host, "probe") };
  }
  if (!recorded) return { install, usage, listing: undefined };
  // The recorded listing is compared with what we would list in the folder where it was sent.
  const there =
    recorded.cwd && statPath(recorded.cwd) ? { ...context, launch: host.launch(recorded.cwd, env) } : context;
  const entries = surveySkills(there, []).listing.entries.filter(({ status }) => status !== "hidden");
  return { install, usage, listing: compareListing(recorded, entries, host, "transcript") };
}

/** What was not found is left out, so that its default holds and is shown as one. */
export function deriveAnswers({ install, usage, listing }: Detection, host: SkillHost): Answers {
  const { days, conversations, requests, model, cache_ttl, invocations } = usage;
  return {
    harness: host.id,
    client_version: install?.version,
    defaults: install?.defaults,
    builtins: listing?.builtins,
    ...(conversations > 0 && {
      model,
      cache_ttl,
      sessions: conversations,
      requests: Number((requests / conversations).toFixed(1)),
      measured: { at: new Date().toISOString(), days, conversations, invocations },
    }),
  };
}

function measureUsage(
  { host, env }: AuditContext,
  since: number,
  progress: (share: number) => void,
): Omit<SkillUsage, "invocations"> {
  const { ledger } = readLedger({ root: undefined, since }, { clients: host.clients, env, progress });
  const stepsOf = (actor: Thread["actor"]): Step[][] =>
    ledger.map(({ threads }) => threads.flatMap((thread) => (thread.actor === actor ? thread.steps : [])));
  const threads = stepsOf("parent");
  const main = threads.flat();
  const [commonest] = [...Map.groupBy(main, ({ model }) => model)].sort(([, a], [, b]) => b.length - a.length);
  const written = sum(main.map(({ tokens }) => tokens.cacheWrite));
  return {
    days: DAYS,
    conversations: threads.filter(({ length }) => length > 0).length,
    requests: main.length,
    subagent_requests: stepsOf("worker").flat().length,
    model: commonest?.[0] === "unknown" ? undefined : commonest?.[0],
    cache_ttl:
      written === 0 ? undefined : sum(main.map(({ tokens }) => tokens.cacheWrite1h)) > written / 2 ? "1h" : "5m",
  };
}

/**
 * Compares a recorded listing with ours. A missing description is ignored, as that conversation's budget or ranking may
 * have differed.
 */
function compareListing(
  { entries: recorded, time }: Recording,
  entries: ListingEntry[],
  host: SkillHost,
  source: ListingCheck["source"],
): ListingCheck {
  const ours = new Map(entries.map((entry) => [entry.skill.name, entry]));
  const known = new Map(host.builtins.map((builtin) => [builtin.name, builtin]));
  const shared = recorded.filter(({ name }) => ours.has(name));
  const different = shared.filter(({ name, line }) => {
    const entry = ours.get(name);
    return entry && line.toWellFormed() !== entry.fullLine.toWellFormed() && line !== renderBareLine(entry.skill);
  });
  // Built-ins come last, so an unknown entry before the first known one is a skill that has since been removed.
  const rest = recorded.filter(({ name }) => !ours.has(name));
  const start = Math.max(
    0,
    rest.findIndex(({ name }) => known.has(name)),
  );
  const builtins = rest.slice(start).map(({ name, line }): Builtin => {
    const [chars, width] = [line.length, Bun.stringWidth(line)];
    return (line === `- ${name}` ? known.get(name) : undefined) ?? { name, chars, ...(width !== chars && { width }) };
  });
  const sent = new Set(recorded.map(({ name }) => name));
  return {
    source,
    at: new Date(time).toISOString(),
    identical: shared.length - different.length,
    different: different.map(({ name }) => name),
    only_recorded: rest.slice(0, start).map(({ name }) => name),
    only_ours: [...ours.keys()].filter((name) => !sent.has(name)),
    builtins,
    builtin_chars: Math.max(0, sum(builtins.map(({ chars }) => chars + 1)) - 1),
  };
}
