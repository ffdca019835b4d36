import { expect, test } from "bun:test";
import { replayCache } from "../../src/core/cache-replay.ts";
import { at, threadAt } from "../support/pauses.ts";

const readsOf = ({ steps }) => steps.map(({ tokens }) => tokens.cacheRead / 1000);
const pingAt = (minute, { steps: [step] }, more) => ({ ...step, time: at(minute), purpose: "ping", ...more });

test("with nothing changed it is the same thread, even where the log has a hit past the lifetime", () => {
  const thread = threadAt([0, 1, 30, 200]);
  thread.steps[1].time = at(7);
  expect(replayCache(thread, {})).toBe(thread);
  expect(replayCache(thread, { lifetime: "5m" })).toBe(thread);
});

test("a lifetime decides which pauses lose the cache, and a shared prefix outlasts them all", () => {
  const [short, long] = ["5m", "1h"].map((lifetime) => threadAt([0, 1, 30, 200], { lifetime, shared: 20_000 }));
  const tokensOf = ({ steps }) => steps.map(({ tokens }) => tokens);
  expect(readsOf(long)).toEqual([20, 100, 100, 20]);
  expect(tokensOf(replayCache(short, { lifetime: "1h" }))).toEqual(tokensOf(long));
  expect(tokensOf(replayCache(long, { lifetime: "5m" }))).toEqual(tokensOf(short));
});

test("a miss that the pause does not explain stays, also through two replays", () => {
  const thread = threadAt([0, 10, 20, 30]);
  thread.steps[1].missReason = "prefix_changed";
  thread.steps[3].model = "claude-sonnet-5-6";
  expect(readsOf(replayCache(thread, { lifetime: "1h" }))).toEqual([0, 0, 100, 0]);

  const unexplained = threadAt([0, 100], { lifetime: "1h" });
  unexplained.steps[1].time = at(10);
  expect(readsOf(replayCache(replayCache(unexplained, { lifetime: "5m" }), { lifetime: "1h" }))).toEqual([0, 0]);
});

test("a ping or a side request extends the cache, unless it is late, small or on another model", () => {
  const thread = threadAt([0, 12]);
  const replay = (...asides) => replayCache(thread, { asides });
  const second = pingAt(9, thread);
  const warmed = replay(pingAt(4, thread, { purpose: "side" }), second);
  expect(readsOf(warmed)).toEqual([0, 100]);
  expect(readsOf(replayCache(warmed, { asides: [] }))).toEqual([0, 0]);
  const small = { tokens: { ...second.tokens, cacheWrite: 1000 } };
  for (const first of [pingAt(6, thread), pingAt(4, thread, small), pingAt(4, thread, { model: "other" })]) {
    expect(readsOf(replay(first, second))).toEqual([0, 0]);
  }
});
