/** What several of the audit's pages say. */
import { estimated, estimatedUsd, type Figure, measured } from "../../core/figure.ts";
import { grouped } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { type Block, type Remarks, type Section, text } from "../../view/page.ts";
import type { Audit, SkillFinding } from "../audit.ts";
import type { ListingBudget } from "../budget.ts";
import type { Skipped } from "../capability.ts";
import type { Counting } from "../counter.ts";
import type { ScanAssumptions } from "../scan.ts";

const MAX_NAMES = 12;

export function presentTokens(count: number | undefined, basis: string = "estimated"): Figure {
  return basis === "estimated" && count !== 0 ? estimated(count) : measured(count);
}

/** A skill that is neither listed nor invoked has no monthly cost to show, though its body is not free. */
export function presentMonthlyCost({ monthly_usd, invocations }: Audit): Figure | string {
  return monthly_usd === 0 && invocations === 0 ? "not invoked" : estimatedUsd(monthly_usd);
}

export function formatSigned(count: number): string {
  return `${count > 0 ? "+" : ""}${grouped(count)}`;
}

export function abridgeNames(names: string[]): string {
  const more = names.length - MAX_NAMES;
  return `${names.slice(0, MAX_NAMES).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

export function describeCounting({ tokenizer, tokenizer_assumed, basis, factor }: Counting): string {
  const offline = `tokenizer ${tokenizer}${tokenizer_assumed ? " (assumed)" : ""}${factor === 1 ? "" : ` x ${factor} (calibrated)`}`;
  return basis === "measured"
    ? `T1 and T2 exact from count_tokens, the rest estimated with ${offline}`
    : `estimated offline with ${offline}`;
}

export function buildAssumptionsSection(assumed: ScanAssumptions): Section {
  const { model, sessions, requests, invocations, cache, t1_multiplier: multiplier, prices_date, sources } = assumed;
  const rows = [
    ["Model", model, sources.model],
    ["Conversations a month", `${sessions}`, sources.sessions],
    ["Requests a conversation", `${requests}`, sources.requests],
    [
      "Invocations a month",
      invocations === undefined ? "each skill's own" : `${invocations} a skill`,
      sources.invocations,
    ],
  ];
  const caching = cache === "none" ? "Without prompt caching" : `With a ${cache} prompt cache`;
  return {
    title: "Assumptions",
    blocks: [
      { kind: "table", titles: ["assumption", "value", "from"], rows },
      prices_date === undefined &&
        text(`${model} has no price, so costs are unavailable. Add it under prices in the config.`, "warning"),
      multiplier !== undefined &&
        text(
          `${caching}, an always-on token costs ${multiplier.toFixed(2)} times its input price in each conversation. List prices of ${prices_date}, or the config's.`,
          "note",
        ),
      sources.sessions === "default" && text("token-optimizer skills setup measures your own figures.", "note"),
    ],
  };
}

export function buildBudgetSection(budget: ListingBudget): Section {
  const { budget_chars: limit, needed_chars: needed, over_chars: over, demoted } = budget;
  const used = presentTokens(needed, budget.builtin_basis);
  const gauge: Block =
    limit === undefined
      ? text(`The listing has ${used} characters. Its budget is ${over === undefined ? "unavailable" : "unlimited"}.`)
      : {
          kind: "gauge",
          share: needed / limit,
          label: `${used} / ${grouped(limit)} characters (${Math.round((100 * needed) / limit)}%)`,
        };
  const loss =
    demoted.length === 0
      ? "Only built-in skills are affected."
      : `${plural(demoted.length, "skill is", "skills are")} sent as a name with no description, least used first: ${abridgeNames(demoted)}.`;
  return {
    title: "Listing budget",
    blocks: [
      over === 0 && text("Every description fits.", "verdict"),
      Boolean(over) && text(`${presentTokens(over, budget.builtin_basis)} characters over budget. ${loss}`, "warning"),
      gauge,
      text(`Where the budget for ${budget.model} comes from: ${budget.budget_source}.`, "note"),
      text(
        `Built-in skills' characters: ${presentTokens(budget.builtin_chars, budget.builtin_basis)}, ${budget.builtin_source}.`,
        "note",
      ),
    ],
  };
}

export function buildNotLoadedSections(skipped: Skipped[]): Section[] {
  return skipped.length === 0
    ? []
    : [{ title: "Not loaded", blocks: skipped.map(({ path, why }) => text(`${path}: ${why}`)) }];
}

export function presentFindings(findings: SkillFinding[]): Remarks {
  const items = findings.map(({ severity, code, file, line, message, fix, saving_tokens, saving_usd, saving_per }) => ({
    level: severity,
    title: `${code}  ${file}:${line}`,
    lines: [
      message,
      `Fix: ${fix}`,
      saving_tokens > 0
        ? `Saving: ${presentTokens(saving_tokens)} tokens, ${estimatedUsd(saving_usd)} ${saving_per === "invocation" ? "an" : "a"} ${saving_per}`
        : "Saving: none in tokens",
    ],
  }));
  return { kind: "remarks", items };
}
