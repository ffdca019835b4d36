/** A pair of levers that pays only together, on a log whose answer is worked out by hand. */

import { expect, test } from "bun:test";
import { USER_CONFIG } from "../support/folders.ts";
import { Repo } from "../support/repo.ts";
import { answer, claudeLog, TIME, usage } from "../support/transcripts.ts";

const [CONVERSATIONS, TURNS, ADDED] = [4, 6, 20_000];
/** In dollars for a token of Opus. */
const [INPUT, READ, OUTPUT, WRITE, HOUR_WRITE] = [4e-6, 0.2e-6, 20e-6, 5e-6, 8e-6];

/** Each turn writes 20,000 tokens for an hour, and the next comes seven minutes later. The config asks for the hour. */
function withShortPauses() {
  const repo = new Repo({ [USER_CONFIG]: "cache_ttl: 1h\n" });
  for (let index = 0; index < CONVERSATIONS; index++) {
    const rows = Array.from({ length: TURNS }, (_, turn) => {
      const timestamp = new Date(Date.parse(TIME) + turn * 7 * 60_000).toISOString();
      const used = { ...usage(0, ADDED, turn * ADDED, 10), cache_creation: { ephemeral_1h_input_tokens: ADDED } };
      const prompt = { type: "user", timestamp, entrypoint: "cli", message: { content: "Go on." } };
      return [prompt, answer(`${index}-${turn}`, used, { timestamp, entrypoint: "cli" })];
    });
    claudeLog(repo, `s${index}`, rows.flat());
  }
  return repo;
}

test("five minutes loses alone and pings do nothing alone, but together they pay", () => {
  const repo = withShortPauses();
  const { plan, levers } = repo.runJson("forecast --billing api");
  const [lifetime, pings] = ["cache_ttl", "keep_warm"].map((id) => levers.find((row) => row.id === id));
  const cheaperWrites = TURNS * ADDED * (HOUR_WRITE - WRITE);
  // The five pauses have contexts of 20,000 to 100,000 tokens.
  const paused = 300_000;
  expect(lifetime.saving_usd.expected).toBeCloseTo(CONVERSATIONS * (cheaperWrites - paused * (WRITE - READ)), 6);
  expect(pings.saving_usd.expected).toBe(0);

  // One ping covers each pause. Two more follow the last turn, since nobody came back after more than ten minutes.
  // Each sends the last answer and 50 tokens of its own, and gets 100 back.
  const pingsUsd = (paused + 2 * TURNS * ADDED) * READ + 7 * (60 * INPUT + 100 * OUTPUT);
  expect(plan.saving_usd.expected).toBeCloseTo(CONVERSATIONS * (cheaperWrites - pingsUsd), 6);
  expect([lifetime.values.cache_ttl, lifetime.pays_with, pings.pays_with]).toEqual([
    "5m",
    ["keep_warm"],
    ["cache_ttl"],
  ]);
  expect(repo.run("forecast --billing api").out).toContain("cache_ttl and keep_warm on Claude Code");
});

test("a subscriber is offered neither half, even with pings named, since the pair loses if reads are free", () => {
  const repo = withShortPauses();
  const listLevers = (flags) => repo.runJson(`forecast --billing subscription ${flags}`.trim()).plan.levers;
  expect([listLevers(""), listLevers("--with keep_warm")]).toEqual([[], ["keep_warm"]]);
});
