/** Settles every assumption. From weakest to strongest: defaults, the user's answers, the project's, the client's settings, flags. */

import type { Prices } from "../core/prices.ts";
import { isAtOrUnder } from "../lib/files.ts";
import { grouped } from "../lib/format.ts";
import { homeOf } from "../lib/home.ts";
import { relativeTo } from "../lib/text.ts";
import type { Env } from "../lib/values.ts";
import { ANSWERS, type Answers, locateAnswers } from "./answers.ts";
import type { Builtin, FoundSkills, Launch, SkillHost, Skipped, Sourced } from "./capability.ts";
import { type SkillListing, simulateListing } from "./listing.ts";
import { explainWithholding } from "./privacy.ts";
import { readStored } from "./store.ts";

export interface AuditRequest {
  host: SkillHost;
  cwd: string;
  root: string;
  env: Env;
  prices: Prices | undefined;
  flags: Answers & { context_window?: number };
  /** The user consents to reading what a repository points to at or under this path. */
  allowOutside?: string;
  cached: boolean;
  useSaved: boolean;
}

export interface AuditContext extends AuditRequest {
  launch: Launch;
  /** False for a harness whose rules are only what the user said. */
  modelled: boolean;
  model: Sourced<string>;
  sessions: Sourced<number>;
  requests: Sourced<number>;
  /** The invocations that are assumed for every skill. Undefined if each has its own measured count. */
  invocations: Sourced<number> | undefined;
  cacheTtl: Sourced<"5m" | "1h">;
  measured: Answers["measured"];
  calibration: Record<string, number>;
  /** The listing's budget. It is Infinity if there is no limit, and undefined if the limit is unknown. */
  budget: Sourced<number | undefined>;
  cap: Sourced<number>;
  builtins: Sourced<Builtin[]>;
}

/** The skills in question, and the listing that they make. */
export interface Survey {
  context: AuditContext;
  /** The paths that the user named. With none, the installed skills are surveyed. */
  paths: string[];
  listing: SkillListing;
  skipped: Skipped[];
}

export const DEFAULT = "default";
export const DEFAULT_USAGE = { sessions: 200, requests: 40, invocations: 20 };

export function openContext(request: AuditRequest): AuditContext {
  const { host, cwd, root, env, flags, useSaved } = request;
  const launch = host.launch(cwd, env);
  const { project, user } = locateAnswers(root, host.home(env));
  const files = (useSaved ? [project, user] : []).map((path) => ({ path, answers: readStored(path, ANSWERS) ?? {} }));
  const harness = files.find(({ answers }) => answers.harness)?.answers.harness;
  const layers = files.filter(({ answers }) => (answers.harness ?? harness) === harness);
  const modelled = harness !== "other";

  const pick = <K extends keyof Answers>(
    key: K,
    live?: Sourced<NonNullable<Answers[K]>>,
  ): Sourced<NonNullable<Answers[K]>> | undefined => {
    const flag = flags[key];
    if (flag !== undefined) return { value: flag, source: `--${key.replaceAll("_", "-")}` };
    const layer = layers.find(({ answers }) => answers[key] !== undefined);
    const saved = layer?.answers[key];
    return (
      (modelled ? live : undefined) ?? (layer && saved !== undefined ? { value: saved, source: layer.path } : undefined)
    );
  };
  const named = pick("model", launch.model) ?? byDefault(host.defaultModel);
  const model = { ...named, value: launch.modelId(named.value) };
  const measured = pick("measured");
  const typed = pick("invocations");
  const outranked = typed?.source === user && measured?.source === project;
  const defaults = { ...host.defaults, ...pick("defaults")?.value };

  const fraction = pick("budget_fraction", launch.budgetFraction) ?? byDefault(defaults.budget_fraction);
  const derived = deriveBudget(launch.windowOf(model.value), flags.context_window, fraction);
  const fixed = pick("budget_chars");
  const strongestFirst = [
    flags.budget_chars !== undefined && fixed,
    (flags.budget_fraction ?? flags.context_window) !== undefined && derived,
    launch.budgetChars,
    modelled && launch.budgetFraction && derived,
    fixed,
    modelled && derived,
  ];
  const budget = strongestFirst.find(Boolean);

  return {
    ...request,
    launch,
    modelled,
    model,
    sessions: pick("sessions") ?? byDefault(DEFAULT_USAGE.sessions),
    requests: pick("requests") ?? byDefault(DEFAULT_USAGE.requests),
    invocations: (outranked ? undefined : typed) ?? (measured ? undefined : byDefault(DEFAULT_USAGE.invocations)),
    cacheTtl: pick("cache_ttl") ?? byDefault("5m"),
    measured: measured?.value,
    calibration: Object.assign({}, ...files.toReversed().map(({ answers }) => answers.calibration)),
    budget: budget ? resolveLimit(budget) : { value: undefined, source: "not known for this harness" },
    cap: resolveLimit(
      pick("max_desc_chars", launch.maxDescChars) ?? byDefault(modelled ? defaults.max_desc_chars : "none"),
    ),
    builtins: pick("builtins") ?? byDefault(modelled ? host.builtins : []),
  };
}

export function surveySkills(context: AuditContext, paths: string[]): Survey {
  const { launch, host, budget, cap, builtins } = context;
  const { skills: found, skipped }: FoundSkills = paths.length > 0 ? launch.collect(paths) : launch.discover();
  const skills = found.filter(({ path, namedBy }) => {
    const why = explainWithholding(context, path, namedBy);
    if (why) skipped.push({ path, why: `it ${why}` });
    return !why;
  });
  const listing = simulateListing(skills, {
    budget: budget.value ?? Infinity,
    cap: cap.value,
    builtins: launch
      .listedBuiltins(builtins.value, skills)
      .map((one) => ({ ...one, demotable: host.isDemotable(one.name) })),
    rank: launch.rank,
  });
  return { context, paths, listing, skipped: [...launch.skipped, ...skipped] };
}

/** A path from the repository's root or from `~`, which is the same on a teammate's machine. */
export function shortenPath({ root, env }: Pick<AuditRequest, "root" | "env">, path: string): string {
  if (isAtOrUnder(root, path)) return relativeTo(root, path);
  return isAtOrUnder(homeOf(env), path) ? `~/${relativeTo(homeOf(env), path)}` : path;
}

/** Shortens the paths inside a sentence, as `shortenPath` does. */
export function shortenPaths({ root, env }: Pick<AuditRequest, "root" | "env">, words: string): string {
  return ` ${words}`
    .replaceAll(` ${root}/`, " ")
    .replaceAll(` ${homeOf(env)}/`, " ~/")
    .slice(1);
}

function deriveBudget(
  usual: ReturnType<Launch["windowOf"]>,
  window: number | undefined,
  fraction: Sourced<number>,
): Sourced<number> {
  const tokens = window ?? usual.tokens;
  const origin = fraction.source === DEFAULT ? "" : ` from ${fraction.source}`;
  return {
    value: Math.max(1, Math.floor(tokens * usual.charsPerToken * fraction.value)),
    source: `${grouped(tokens)} tokens x ${usual.charsPerToken} characters x ${fraction.value}${origin}`,
  };
}

function byDefault<const T>(value: T): Sourced<T> {
  return { value, source: DEFAULT };
}

function resolveLimit({ value, source }: Sourced<number | "none">): Sourced<number> {
  return { value: value === "none" ? Infinity : value, source };
}
