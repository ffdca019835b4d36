import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { ROUTE_OF, WORKS } from "../../../src/levers/router/terms.ts";
import LABELLED from "../../fixtures/prompts.yaml";
import { decide } from "../../support/routing.ts";

const CASES = Object.entries(LABELLED).flatMap(([label, prompts]) => prompts.map((prompt) => [label, prompt]));
const rank = (label) => WORKS.indexOf(label);
const outcomeOf = (prompt) => {
  const { route, work } = decide(prompt);
  return work ?? route;
};

test.each(CASES)("%s is the least for %j", (label, prompt) => {
  const got = outcomeOf(prompt);
  if (rank(label) < 0) expect(got).toBe(label);
  else expect(rank(got), got).toBeGreaterThanOrEqual(rank(label));
});

test("and nearly all get exactly their route", () => {
  const dearer = CASES.filter(([label, prompt]) => ROUTE_OF[outcomeOf(prompt)] !== ROUTE_OF[label]);
  expect(CASES.length).toBeGreaterThanOrEqual(150);
  expect(dearer.length / CASES.length, JSON.stringify(dearer)).toBeLessThan(0.03);
});

test("only a request for more reasoning escalates", () => {
  expect(CASES.filter(([label, prompt]) => (outcomeOf(prompt) === "escalated") !== (label === "escalated"))).toEqual(
    [],
  );
});

test("line ends, a byte-order mark and letter case change nothing", () => {
  for (const [, prompt] of CASES) {
    expect(outcomeOf(`\uFEFF${prompt.replaceAll("\n", "\r\n")}\r\n`), prompt).toBe(outcomeOf(prompt));
    if (!/[a-z][A-Z]|\n/.test(prompt)) expect(outcomeOf(prompt.toUpperCase()), prompt).toBe(outcomeOf(prompt));
  }
});

test("a cheap step before or after never lowers the work", () => {
  const work = fc.constantFrom(...CASES.filter(([label, prompt]) => rank(label) > 1 && !prompt.includes("\n")));
  const cheap = fc.constantFrom(...LABELLED.read_only, ...LABELLED.bounded_edit);
  const holds = ([label, prompt], step, isFirst) =>
    rank(outcomeOf(isFirst ? `${step}\n${prompt}` : `${prompt}\n${step}`)) >= rank(label);
  fc.assert(fc.property(work, cheap, fc.boolean(), holds), { seed: 1, numRuns: 1000 });
});

test("any text gets a route", () => {
  const pieces = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom('"', "'", "```", "\n", "use only ", "sol/", "<code>"),
  );
  const hasRoute = (parts) => typeof decide(parts.join("")).route === "string";
  fc.assert(fc.property(fc.array(pieces), hasRoute), { seed: 1, numRuns: 500 });
});
