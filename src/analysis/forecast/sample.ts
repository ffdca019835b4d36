/** A search replays its history over a hundred times, so a very long one is stood in for by a sample. */
import type { Conversation, Ledger } from "../../core/ledger.ts";
import { sum } from "../../lib/statistics.ts";
import { priceOnce } from "./scenario.ts";

const MAX_STEPS = 25_000;
/** However long the conversations are, a sample has about this many. */
const LEAST_CONVERSATIONS = 100;

/** One of every few conversations, in the order of their cost, so that large and small ones keep their shares. */
export function drawSample(ledger: Ledger): { sample: Ledger; rest: Ledger } {
  const steps = sum(ledger.flatMap(({ threads }) => threads.map((thread) => thread.steps.length)));
  const stride = Math.min(Math.ceil(steps / MAX_STEPS), Math.floor(ledger.length / LEAST_CONVERSATIONS));
  if (stride <= 1) return { sample: ledger, rest: [] };
  const dearestFirst = ledger.toSorted((a, b) => priceOnce(b) - priceOnce(a));
  const isDrawn = (_: Conversation, place: number): boolean => place % stride === Math.floor((stride - 1) / 2);
  return { sample: dearestFirst.filter(isDrawn), rest: dearestFirst.filter((one, place) => !isDrawn(one, place)) };
}
