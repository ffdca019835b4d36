/** A record of every count, and what has changed since. It holds names, paths and figures, and no skill's text. */
import { type Static, Type } from "@sinclair/typebox";
import { sum } from "../lib/statistics.ts";
import type { JsonFormat } from "../lib/versioned-json.ts";
import { FACTOR_RANGE } from "./answers.ts";
import type { Scan } from "./scan.ts";

export const BASELINE_FILE = ".token-optimizer-skills-baseline.json";

const Count = Type.Integer({ minimum: 0 });
const Item = Type.Object({
  name: Type.String(),
  kind: Type.String(),
  path: Type.String(),
  t1: Count,
  t2: Count,
  t3: Count,
});
const Baseline = Type.Object({
  at: Type.String(),
  /** The paths are relative to the repository's root. An empty list means the installed skills. */
  paths: Type.Array(Type.String()),
  model: Type.String({ minLength: 1 }),
  exact: Type.Boolean(),
  factor: Type.Number(FACTOR_RANGE),
  items: Type.Array(Item),
});
type Item = Static<typeof Item>;
export type Baseline = Static<typeof Baseline>;

export const BASELINE: JsonFormat<typeof Baseline> = {
  identity: { name: "token-optimizer skills baseline", writtenBy: "skills snapshot" },
  schema: Baseline,
  remedy: "name another file, or move it away and run skills snapshot",
};

export interface BaselineChange extends Pick<Item, "name" | "kind" | "path"> {
  change: "added" | "removed" | "changed";
  t1_delta: number;
  t2_delta: number;
  t3_delta: number;
}

export interface Difference {
  baseline_at: string;
  tax_before: number;
  tax_after: number;
  tax_delta: number;
  grew: boolean;
  changes: BaselineChange[];
}

/**
 * Builds a baseline. Listing entries (T1) are counted before the budget, so that a description which pushes another out
 * shows as growth.
 */
export function buildBaseline({ skills, other_always_on, assumptions, counting }: Scan, paths: string[]): Baseline {
  const items = [
    ...skills.map(({ name, kind, path, t1_full_tokens: t1, t2_tokens: t2, t3_tokens: t3 }) => ({
      name,
      kind,
      path,
      t1,
      t2,
      t3,
    })),
    ...other_always_on
      .filter(({ always_on }) => always_on)
      .map(({ kind, path, tokens = 0 }) => ({ name: path, kind, path, t1: tokens, t2: 0, t3: 0 })),
  ];
  return {
    at: new Date().toISOString(),
    paths,
    model: assumptions.model,
    exact: counting.basis === "measured",
    factor: counting.factor,
    items: items.sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

export function sumTax({ items }: Baseline): number {
  return sum(items.map(({ t1 }) => t1));
}

/** Items are matched by name, so that a plugin's update or a moved folder is no change. */
export function compareBaselines(before: Baseline, after: Baseline): Difference {
  const earlier = Map.groupBy(before.items, ({ name }) => name);
  const take = (item: Item, fits: (old: Item) => boolean): Item | undefined => {
    const namesakes = earlier.get(item.name) ?? [];
    const index = namesakes.findIndex(fits);
    return index < 0 ? undefined : namesakes.splice(index, 1)[0];
  };
  const inPlace = after.items.map((item) => take(item, ({ path }) => path === item.path));
  const changes = [
    ...after.items.map((item, index) => describeChange(item, inPlace[index] ?? take(item, () => true), item)),
    ...[...earlier.values()].flat().map((item) => describeChange(item, item, undefined)),
  ].filter(({ change, t1_delta, t2_delta, t3_delta }) => change !== "changed" || t1_delta || t2_delta || t3_delta);
  const delta = sumTax(after) - sumTax(before);
  return {
    baseline_at: before.at,
    tax_before: sumTax(before),
    tax_after: sumTax(after),
    tax_delta: delta,
    grew: delta > 0,
    changes: changes.sort((a, b) => b.t1_delta - a.t1_delta || b.t2_delta - a.t2_delta),
  };
}

function describeChange({ name, kind, path }: Item, before: Item | undefined, after: Item | undefined): BaselineChange {
  const delta = (tier: "t1" | "t2" | "t3"): number => (after?.[tier] ?? 0) - (before?.[tier] ?? 0);
  const change = !before ? "added" : after ? "changed" : "removed";
  return { name, kind, path, change, t1_delta: delta("t1"), t2_delta: delta("t2"), t3_delta: delta("t3") };
}
