import { DEFAULT, type Survey, shortPath, shortPaths } from "./context.ts";
import type { Status } from "./listing.ts";

export interface Budget {
  model: string;
  /** Undefined where there is no budget, or none is known: `budget_source` says which. */
  budget_chars: number | undefined;
  budget_source: string;
  max_desc_chars: number | undefined;
  /** With every description, the built-ins' included. */
  needed_chars: number;
  sent_chars: number;
  over_chars: number | undefined;
  overflow: boolean | undefined;
  builtin_chars: number | undefined;
  builtin_basis: "measured" | "estimated" | "unavailable";
  builtin_source: string;
  /** The least used first. */
  demoted: string[];
}

export interface BudgetEntry {
  name: string;
  path: string;
  status: Status;
  needed_chars: number;
  sent_chars: number;
  truncated: boolean;
  usage_rank: number;
}

export function budgetOf({ context, listing }: Survey): Budget {
  const { budget, builtins, cap, host, modelled } = context;
  const over = budget.value === undefined ? undefined : Math.max(0, listing.neededChars - budget.value);
  const basis = builtins.source !== DEFAULT ? "measured" : modelled ? "estimated" : "unavailable";
  const sources = {
    measured: `recovered by skills setup, in ${builtins.source}`,
    estimated: `assumed to be as in ${host.name} ${host.version} until skills setup measures yours`,
    unavailable: "not known for this harness, and left out",
  };
  return {
    model: context.model.value,
    budget_chars: finite(budget.value),
    budget_source: shortPaths(context, budget.value === Infinity ? `no limit, says ${budget.source}` : budget.source),
    max_desc_chars: finite(cap.value),
    needed_chars: listing.neededChars,
    sent_chars: listing.sentChars,
    over_chars: over,
    overflow: over === undefined ? undefined : over > 0,
    builtin_chars: basis === "unavailable" ? undefined : listing.builtinChars,
    builtin_basis: basis,
    builtin_source: shortPaths(context, sources[basis]),
    demoted: listing.entries
      .filter(({ status }) => status === "demoted")
      .reverse()
      .sort((a, b) => a.rank - b.rank)
      .map(({ skill }) => skill.name),
  };
}

export function budgetEntries({ context, listing }: Survey): BudgetEntry[] {
  return listing.entries.map(({ skill, status, line, fullLine, cut, rank }) => ({
    name: skill.name,
    path: shortPath(context, skill.path),
    status,
    needed_chars: Bun.stringWidth(fullLine),
    sent_chars: Bun.stringWidth(line),
    truncated: cut,
    usage_rank: rank,
  }));
}

/** The lines of the skills on disk. The built-ins' lines follow them in the real listing. */
export function listingText({ listing }: Survey): string {
  return listing.entries
    .flatMap(({ line }) => line || [])
    .join("\n")
    .toWellFormed();
}

function finite(value: number | undefined): number | undefined {
  return value === Infinity ? undefined : value;
}
