/** Puts the pings of the decision log into the ledger. A client logs none of them, but its totals include them. */
import { type Aside, changeThreads, type Thread } from "../../core/ledger.ts";
import { contextAfter, plainId, type Tokens } from "../../core/prices.ts";
import type { OwnRequests } from "../../ledger/capabilities.ts";
import { asCount } from "../../lib/values.ts";
import type { DecisionLine } from "../../store/log-reader.ts";

const UNITS = ["input", "cacheWrite", "cacheWrite1h", "cacheRead", "output"] as const;

export const loggedPings: OwnRequests = {
  outcome: "ping",
  add(ledger, lines) {
    const byConversation = Map.groupBy(lines, ({ details }) => details.conversation);
    return changeThreads(ledger, (thread, { id, threads }) => {
      const own = byConversation.get(id);
      return own && thread === threads.find(({ actor }) => actor === "parent") ? addPings(thread, own) : thread;
    });
  },
};

function addPings(thread: Thread, lines: DecisionLine[]): Thread {
  const asides = thread.asides.map((aside) => (aside.isRemainder ? { ...aside, tokens: { ...aside.tokens } } : aside));
  const compactions = new Set(asides.flatMap(({ purpose, time }) => (purpose === "compaction" ? time : [])));
  // What is left over from a compaction is drawn on last.
  const remainders = asides
    .filter(({ isRemainder }) => isRemainder)
    .sort((a, b) => Number(a.purpose === "compaction") - Number(b.purpose === "compaction"));

  const pings = lines.map(({ time, details }, index): Aside => {
    // The log's times are cut to the second.
    const step = thread.steps.findLast((one) => one.time < time + 1000);
    const model = step?.model ?? details.model ?? "unknown";
    const tokens = Object.fromEntries(UNITS.map((unit) => [unit, asCount(details[unit]) ?? 0])) as unknown as Tokens;
    // A remainder has the time of the last step or compaction before its totals. Earlier totals cannot hold the ping.
    const holders = remainders.filter(
      (one) => plainId(one.model) === plainId(model) && (one.time >= (step?.time ?? 0) || compactions.has(one.time)),
    );
    takeTokens(holders, tokens);
    const terms = step?.terms && { ...step.terms, webSearches: undefined };
    return { id: `ping:${time}:${index}`, time, model, terms, tokens, actor: "parent", purpose: "ping" };
  });
  const isBilled = ({ tokens, terms }: Aside): boolean => contextAfter(tokens) > 0 || Boolean(terms?.webSearches);
  const kept = asides.filter((aside) => !aside.isRemainder || isBilled(aside));
  return { ...thread, asides: [...kept, ...pings.filter(isBilled)] };
}

function takeTokens(remainders: Aside[], wanted: Tokens): void {
  const left = { ...wanted };
  for (const { tokens } of remainders) {
    for (const unit of UNITS) {
      const taken = Math.min(left[unit], tokens[unit]);
      tokens[unit] -= taken;
      left[unit] -= taken;
    }
    tokens.cacheWrite1h = Math.min(tokens.cacheWrite1h, tokens.cacheWrite);
  }
}
