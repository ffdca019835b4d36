/** An explanation, as text. */
import { formatWorkerBudgets } from "../levers/read-gate/denial.ts";
import type { Arithmetic } from "../levers/read-gate/explain/arithmetic.ts";
import type { ReadExplanation } from "../levers/read-gate/explain/explain.ts";
import { describeMode } from "../levers/read-gate/mode.ts";
import { dollars, grouped } from "../lib/format.ts";
import { printHeading, printLabelled, printParagraph, say } from "./output.ts";

const COSTS = {
  requests: "extra requests",
  message: "our message",
  repeat: "reading it anyway",
  ranges: "ranged reads",
  worker: "the worker",
};

const CONCLUSIONS: Record<ReadExplanation["decision"], string> = {
  pass: "This call would go through unchanged",
  audit: "This call would go through unchanged, and be logged",
  redirect: "This read would be refused once",
  outline: "The model would get an outline of this file first",
};

export function renderExplanation(explanation: ReadExplanation): void {
  const { decision, rule, mode_override: override } = explanation;
  printParagraph(`${CONCLUSIONS[decision]} (${override?.why ?? `rule: ${rule}`}).`, "bold");
  say();
  renderExplanationFacts(explanation);
}

/** Prints the lines that optimize.sh printed, followed by our own additions. */
export function renderExplanationFacts(explanation: ReadExplanation): void {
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
    "worker budgets": formatWorkerBudgets(config),
    "cumulative limits": `lines=${config.cumulative_lines} bytes=${config.cumulative_bytes} (advisory)`,
    classification: explanation.classification,
    gate: gate ? `${gate} (${gate === "max_lines" ? lines : bytes} > ${config[gate]})` : "none",
    decision: explanation.decision,
    rule: explanation.rule,
    degraded: yesNo(explanation.degraded),
  };
  for (const [label, value] of Object.entries(rows)) printLabelled(label, value);
  for (const { severity, message } of explanation.problems) printLabelled(`config ${severity}`, message);
  for (const line of explanation.advice) printLabelled("what to change", line);
  if (explanation.cost) renderArithmetic(explanation.cost);
  if (explanation.reason) printHeading("The model would be told:");
  for (const line of explanation.reason?.split("\n") ?? []) say(line);
}

function renderArithmetic(arithmetic: Arithmetic): void {
  const { remedy, model, unknown, tokens = 0, context_tokens = 0, saving_usd = 0, cost_usd = 0, costs } = arithmetic;
  if (unknown) {
    const hint = unknown === "price" ? "Give it one under prices" : "To see the sums, pass --model and --context";
    printLabelled(
      "cost gate",
      `the ${unknown === "price" ? "price of a model" : unknown} is unknown, so the thresholds decide. ${hint}.`,
    );
  }
  if (!costs) return;
  printHeading(`Cost gate, for ${remedy} on ${model} with ${grouped(context_tokens)} tokens in context (estimated)`);
  const carry = dollars(arithmetic.carry_usd_per_million ?? 0);
  printLabelled(
    "expected saving",
    `${dollars(saving_usd, 4)} = ${grouped(tokens)} tokens at ${carry} a million, written once and re-read`,
  );
  printLabelled("expected cost", dollars(cost_usd, 4));
  for (const [key, label] of Object.entries(COSTS)) {
    const usd = costs[key as keyof typeof COSTS];
    if (usd > 0) printLabelled(`  ${label}`, dollars(usd, 4));
  }
  printLabelled(
    "expected net",
    `${dollars(saving_usd - cost_usd, 4)}, so it ${saving_usd > cost_usd ? "pays" : "does not pay"}`,
  );
  for (const line of arithmetic.assumptions) printLabelled("assumed", line);
}
