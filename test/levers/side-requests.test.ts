import { expect, test } from "bun:test";
import { loadSideRequestsAdvisor } from "../../src/levers/side-requests/advisor.ts";
import { switchOff } from "../../src/levers/side-requests/hook.ts";
import { callOf, conversation, countSaved, inputOf, step } from "../support/made-up-history.ts";
import { Repo } from "../support/repo.ts";

const advisor = await loadSideRequestsAdvisor();
const BOTH = { side_requests_off: ["recaps", "suggestions"] };
const RECAPS = { side_requests_off: ["recaps"] };
const withSettings = (settings) => new Repo({ "~/.claude/settings.json": JSON.stringify(settings) });

/** Two turns on a context of 100,000 tokens, with a pause between them: a chance for one recap and two suggestions. */
const talk = ({ pause = 4, remainder = 400_000, next = [100_000, 0], added = [], ...more } = {}) =>
  conversation([step(0, 100_000, { opening: [], added }), step(...next, { minute: pause })], {
    asides: remainder ? [step(remainder, 0, { purpose: "unitemised", isRemainder: true })] : [],
    ...more,
  });
const saved = (one, config, scenario = "expected") =>
  countSaved([one], advisor.simulate([one], inputOf(new Repo(), "claude", config), scenario));
const propose = (one, repo = new Repo()) => advisor.propose([one], inputOf(repo, "claude"));

test("a saving is no more than the pauses allow", () => {
  expect(["low", "expected", "high"].map((scenario) => saved(talk(), BOTH, scenario))).toEqual([
    75_000, 150_000, 300_000,
  ]);
  expect(saved(talk(), RECAPS)).toBe(50_000);
  expect(saved(talk({ pause: 2 }), RECAPS)).toBe(0);
  expect(saved(talk({ added: callOf("Bash") }), RECAPS)).toBe(0);
});

test("a saving is no more than the client's totals show", () => {
  expect(saved(talk({ remainder: 40_000 }), BOTH)).toBe(30_000);
  expect(saved(talk({ remainder: 0 }), BOTH)).toBe(0);
});

test("switching recaps off loses money where one kept the cache alive", () => {
  expect(saved(talk({ pause: 7 }), RECAPS)).toBe(50_000 - 100_000 * 11);
  expect(saved(talk({ pause: 7, next: [0, 100_000] }), RECAPS)).toBe(50_000);
  expect(saved(talk({ pause: 7 }), { side_requests_off: ["suggestions"] })).toBe(100_000);
});

test("each kind is proposed alone and with the other, with what is given up", () => {
  const proposals = propose(talk());
  expect(proposals.map(({ values }) => values.side_requests_off.join())).toEqual([
    "recaps",
    "suggestions",
    "recaps,suggestions",
  ]);
  expect(proposals[1].caveat).toBe("You give up the suggested next prompt.");
});

test("nothing is proposed without totals, or without a person at the prompt", () => {
  expect(propose(talk({ remainder: 0 }))).toEqual([]);
  expect(propose(talk({ setup: { interactive: false } }))).toEqual([]);
});

test("the user's own choice stands, either way", () => {
  const repo = withSettings({ awaySummaryEnabled: false, promptSuggestionEnabled: true });
  expect(propose(talk(), repo)).toMatchObject([{ obstacle: expect.stringContaining("promptSuggestionEnabled in") }]);
});

test("the realised saving is the fall in the client's totals, less the lapses that a recap used to prevent", () => {
  const input = inputOf(withSettings({ awaySummaryEnabled: false }), "claude", RECAPS);
  const estimateSaving = (after, before = { pause: 7 }) =>
    advisor.estimateSaving({ before: [talk(before)], after: [talk(after)] }, input)?.usd;
  const lapse = { pause: 7, next: [0, 100_000] };
  expect(estimateSaving({ remainder: 1 })).toBeCloseTo(0.05, 8);
  expect(estimateSaving({ remainder: 380_000 })).toBeCloseTo(0.02, 8);
  expect(estimateSaving({ remainder: 1, ...lapse })).toBeCloseTo(0.05 - 1.1, 8);
  expect([estimateSaving({ pause: 7 }), estimateSaving(lapse, lapse)]).toEqual([0, 0]);
  expect(estimateSaving({ remainder: 0 })).toBeUndefined();
});

test("with a holdout, the mod switches off the other conversations' requests, unless the user has chosen", async () => {
  const { client, env } = inputOf(new Repo(), "claude");
  const react = (group, own = {}) => switchOff({ client, env: { ...env, ...own }, project: { config: BOTH }, group });
  expect(await react("gated")).toEqual({
    kind: "set_variables",
    values: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false" },
  });
  expect(await react("gated", { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "true" })).toBeUndefined();
  expect([await react("holdout"), await react(undefined)]).toEqual([undefined, undefined]);
});
