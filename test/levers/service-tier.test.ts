import { expect, test } from "bun:test";
import { loadServiceTierAdvisor } from "../../src/levers/service-tier/advisor.ts";
import { conversation, countSaved, inputOf, step } from "../support/made-up-history.ts";
import { Repo } from "../support/repo.ts";

const advisor = await loadServiceTierAdvisor();
const talk = ({ model = "gpt-6-luna", terms = { tier: "priority" }, interactive = true } = {}) =>
  conversation([step(50_000, 0, { model, terms })], { client: "codex", setup: { interactive } });
const input = (toml = "", config = {}) => inputOf(new Repo({ "~/.codex/config.toml": toml }), "codex", config);

test("the standard tier halves the price of the requests that had the default one, and of no other", () => {
  const ledger = [talk(), talk({ model: "gpt-6.2-sol" }), talk({ interactive: false })];
  const [{ values, caveat }] = advisor.propose(ledger, input());
  expect(caveat).toContain("more slowly");
  expect(countSaved(ledger, advisor.simulate(ledger, input("", values), "low"))).toBe(50_000);
  expect(advisor.propose(ledger.slice(1), input())).toEqual([]);
});

test.each([
  ['service_tier = "fast"', 0],
  ['\uFEFFservice_tier = "default"\r\n', 50_000],
  ["[features]\nfast_mode = false", 50_000],
])("with %j nothing can be taken unasked, and the baseline follows the user's choice", (toml, fall) => {
  expect(advisor.propose([talk()], input(toml))).toMatchObject(
    fall ? [] : [{ obstacle: expect.stringMatching(/^service_tier in/), isReplaceable: true }],
  );
  expect(countSaved([talk()], advisor.simulateBaseline([talk()], input(toml)))).toBe(fall);
});

test("the realised saving counts only the standard requests that the user did not have before", () => {
  const mixed = [talk({ terms: {} }), talk()];
  const estimateSaving = (before) => advisor.estimateSaving({ before, after: mixed }, input());
  expect(estimateSaving([talk()])).toEqual({
    usd: expect.closeTo(0.05, 8),
    evidence: "1 of 2 requests had the standard tier in place of priority, against 0.0% before",
  });
  expect(estimateSaving(mixed).usd).toBe(0);
  expect(estimateSaving([])).toBeUndefined();
});
