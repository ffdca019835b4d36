/** What the end of a thread's transcript shows that its journal does not. None of it is stored. */

import { findInTail } from "../../store/transcript-tail.ts";
import { OPENING } from "./advice.ts";
import { FAILED_CALLS_BEFORE_RECURRENCE, type LastTurn } from "./assess.ts";
import type { Running } from "./capability.ts";
import type { RoutingContext } from "./context.ts";
import { WORKS } from "./terms.ts";

const MAX_RESULTS = 30;

/** Counts the latest shell commands that failed in a row, up to the number that affects the route. */
export function countFailedCalls({ event, client }: RoutingContext): number {
  const { mark, hasFailed } = client.routing.commands;
  let [failures, results] = [0, 0];
  findInTail(event.transcript, mark, (row) => {
    const failed = hasFailed(row);
    if (failed) failures++;
    return failed === false || failures === FAILED_CALLS_BEFORE_RECURRENCE || ++results === MAX_RESULTS || undefined;
  });
  return failures;
}

/** The advice on a route that a resumed thread's model still has, if that is the last thing that it was told. */
export function recoverAdvice({ event, client }: RoutingContext): string | undefined {
  const last = findInTail(event.transcript, '"type"', (row) => {
    if (client.routing.isCompaction(row)) return "";
    const [, ...messages] = JSON.stringify(row).split(`${OPENING} `);
    return messages.at(-1)?.split(/["\\]/)[0];
  });
  return last?.startsWith("Route ") ? last : undefined;
}

/** A resumed thread has no journal, but the last advice that it was given names the work that it was doing. */
export function recoverLastTurn({ event }: RoutingContext): LastTurn | undefined {
  const mark = `${OPENING} Route `;
  const work = findInTail(event.transcript, mark, (row) => {
    const text = JSON.stringify(row);
    const advice = text.slice(text.lastIndexOf(mark)).slice(0, mark.length + 40);
    return WORKS.find((one) => advice.includes(`(${one})`));
  });
  // The advice does not say how certain its route was, so the work is treated as a guess.
  const flags = { uncertain: true, required: false, sensitive: work === "sensitive", failing: false, corrected: false };
  return work && { work, ...flags, errors: [] };
}

export function findRunningModel({ event, client: router }: RoutingContext): Running | undefined {
  const recorded = findInTail(event.transcript, router.routing.running.mark, router.routing.running.of);
  const { model } = event;
  return model && model !== recorded?.model ? { model, effort: undefined } : recorded;
}
