/** Plays a past conversation through the hook's own decision and cost gate, under one choice of settings. */
import { hasHooks } from "../../core/client.ts";
import type { Remedy } from "../../core/config.ts";
import { contextAfter } from "../../core/prices.ts";
import type { SizedReading } from "../../core/reading.ts";
import { type Carry, tokensIn } from "../../ledger/carry.ts";
import { isAbout, type Read, type Step, type Timeline } from "../../ledger/timeline.ts";
import { exceededLimit } from "../../lib/stream/measure.ts";
import { EMPTY } from "../../lib/stream/stream.ts";
import { formatOf } from "../../outline/formats.ts";
import { sourceOf } from "../../outline/source.ts";
import type { GateConfig } from "./config.ts";
import { estimateHold, type Stakes } from "./cost.ts";
import { costGate } from "./cost-gate.ts";
import { decide, isCatch, remedyOf } from "./decide.ts";
import { compileExemptPaths } from "./exempt.ts";
import { pricesFor } from "./history.ts";

export type Range = Record<"low" | "expected" | "high", number>;

/** How an agent might take being held back. Nothing here is measured: no real model has met the gate. */
export const REACTIONS = {
  extra_requests: { low: 2, expected: 1, high: 1 },
  repeat_percent: { low: 50, expected: 25, high: 10 },
  /** For a denied file that the agent went on to edit, where a worker's answer cannot stand in. */
  repeat_percent_before_edit: { low: 100, expected: 100, high: 50 },
  range_percent: { low: 50, expected: 33, high: 25 },
} satisfies Record<string, Range>;

const MAIN_CALL = { agentId: undefined, agentType: undefined };

/** A read, with what was known when it was made and what is known now. */
export interface PastRead {
  step: Step & Read;
  model: string;
  tokens: number;
  contextTokens: number;
  hourCache: boolean;
  /** USD for one of its tokens, over the requests that really followed. NaN if they are unpriced. */
  carry: number;
  editedBefore: boolean;
  editedLater: boolean;
  /** The gate was on, and this is the repeat of a read that it held back. */
  isRepeat: boolean;
}

export function pastReads(
  { requests, steps }: Timeline,
  carries: Carry[],
  isLarge: (read: Read) => boolean,
): PastRead[] {
  const edits = steps.flatMap((step, index) =>
    step.kind === "edit" ? step.paths.map((path) => ({ path, index })) : [],
  );
  return steps.flatMap((step, index): PastRead[] => {
    const request = requests[step.request];
    if (step.kind !== "read" || !request || !isLarge(step)) return [];
    const own = edits.filter(({ path }) => step.paths.includes(path));
    return [
      {
        step,
        model: request.model,
        tokens: tokensIn(step.characters, request.model),
        contextTokens: contextAfter(request.tokens),
        hourCache: request.tokens.cacheWrite1h > 0,
        carry: carries[step.request]?.usdPerToken ?? 0,
        editedBefore: own.some((edit) => edit.index < index),
        editedLater: own.some((edit) => edit.index > index),
        isRepeat: steps
          .slice(0, index)
          .some((other) => other.kind === "hold" && step.paths.some((path) => isAbout(other, path))),
      },
    ];
  });
}

/** The net saving in USD of each read that this config would have held back. */
export function replay(reads: PastRead[], { conversation }: Timeline, config: GateConfig): Range[] {
  const remedy = remedyOf(config);
  const isExempt = compileExemptPaths(config.exempt_paths, conversation.cwd ?? "/");
  const held = new Set<string>();
  return reads.flatMap((read) => {
    const { step, model, tokens, contextTokens, hourCache, carry } = read;
    const { client } = conversation;
    const prices = hasHooks(client) && exceededLimit(step, config) && pricesFor(model, client, config);
    if (!prices || read.isRepeat || Number.isNaN(carry) || step.paths.some((path) => held.has(path))) return [];
    const facts = {
      mode: remedy,
      config,
      isExempt,
      call: MAIN_CALL,
      reading: readingOf(step, config),
      delivery: step,
    };
    if (!isCatch(decide(facts)) || (remedy === "outline" && !hasOutline(step.paths[0] ?? ""))) return [];

    const stakes = { ...prices, tokens, bytes: step.bytes, contextTokens, hourCache };
    const history = { heldBefore: false, edited: read.editedBefore, held: held.size, repeated: 0, stakes };
    if (config.cost_gate && costGate(history, config).decision === "pass") return [];
    for (const path of step.paths) held.add(path);
    const net = (side: keyof Range): number => netSaving({ ...stakes, carry }, read, remedy, config, side);
    return [{ low: net("low"), expected: net("expected"), high: net("high") }];
  });
}

function readingOf({ via, paths, lines, bytes, acts, rough, partial }: Read, config: GateConfig): SizedReading {
  return {
    sized: true,
    rule: via === "file" ? "full_file_read" : "shell_full_read",
    sources: paths.map((path) => ({ path, real: path, bytes })),
    stream: EMPTY,
    size: { lines, bytes, moreLines: false, moreBytes: false, lineWidth: bytes / lines, sample: "" },
    gate: exceededLimit({ lines, bytes }, config),
    acts,
    rough,
    partial,
  };
}

/** By its name alone, because the text is not kept. */
function hasOutline(path: string): boolean {
  return formatOf(path, sourceOf("", 1, Infinity)) !== undefined;
}

function netSaving(
  stakes: Stakes,
  { editedLater }: PastRead,
  remedy: Remedy,
  config: GateConfig,
  side: keyof Range,
): number {
  const { saving_usd: saving, cost_usd: cost } = estimateHold(stakes, remedy, {
    ...config,
    cost_extra_requests: REACTIONS.extra_requests[side],
    cost_outline_repeat_percent: REACTIONS.repeat_percent[side],
    cost_redirect_repeat_percent: REACTIONS[editedLater ? "repeat_percent_before_edit" : "repeat_percent"][side],
    cost_range_percent: REACTIONS.range_percent[side],
  });
  return saving - cost;
}
