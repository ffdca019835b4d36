import { describe, expect, test } from "bun:test";
import { isWasteful } from "../../../src/levers/router/worth.ts";
import { parseConfig } from "../../../src/project/repository.ts";
import { decide, LONG, ROUTERS, step, verdict } from "../../support/routing.ts";

const spell = (pair) => pair && `${pair.model}/${pair.effort}`;
const SOL = { model: "gpt-6.2-sol", effort: "xhigh" };

test.each([
  ["What is in src?", "economy", "gpt-6-luna/low", "haiku/low"],
  ["Fix the typo", "economy", "gpt-6-luna/medium", "haiku/medium"],
  ["Add a flag", "standard", "gpt-6.1-terra/medium", "sonnet/medium"],
  ["Refactor it", "standard", "gpt-6.1-terra/high", "sonnet/high"],
  ["Why is it slow?", "deep", "gpt-6.2-sol/high", "opus/high"],
  ["Design the architecture", "deep", "gpt-6.2-sol/xhigh", "opus/xhigh"],
  ["It keeps failing", "deep", "gpt-6.2-sol/max", "opus/max"],
  ["Think harder", "deep", "gpt-6.2-sol/ultra", "opus/max"],
])("%s is %s, on %s or %s", (prompt, route, ...pairs) => {
  expect(decide(prompt).route).toBe(route);
  expect(["codex", "claude"].map((client) => spell(decide(prompt, { client }).profile))).toEqual(pairs);
});

describe("pins", () => {
  test.each([
    ["Use only Sol/xhigh; do not switch the current model.", "gpt-6.2-sol/xhigh"],
    ["Keep using Terra/high for this thread.", "gpt-6.1-terra/high"],
    ["Fix the typo. PLEASE USE ONLY LUNA / MAX", "gpt-6-luna/max"],
    ["From now on, use gpt-5.6-sol at high effort", "gpt-5.6-sol/high"],
    ["Use only `Astra/low`", "gpt-6.3-astra/low"],
    ["Clear the model pin. Use only sol/low.", "gpt-6.2-sol/low"],
  ])("%s pins %s", (prompt, pair) => {
    const { pin, route, children, open } = decide(`${prompt} ${prompt.endsWith(".") ? LONG : ""}`, { pin: SOL });
    expect([spell(pin), route, children, open]).toEqual([pair, "parent", [], false]);
  });

  test.each([
    ["Use only Sol.", "both a model and an effort"],
    ["Keep using high for this thread.", "both a model and an effort"],
    ["Use only Sol/; do not switch the current model.", "both a model and an effort"],
    ["Use only Luna/ultra", "has no effort ultra"],
    ["Use only Sol/turbo", "has no effort turbo"],
    ["Use only Nova/high", "no model nova"],
    ["Use only Nova/turbo; do not switch the current model.", "no model nova"],
    ["Use only Opus/high", "no model opus"],
  ])("%s fails, and the old pin stays", (prompt, cause) => {
    expect(decide(prompt, { pin: SOL })).toMatchObject({
      route: "parent",
      pin: SOL,
      errors: [expect.stringContaining(cause)],
    });
    expect(decide(prompt).profile).toBeUndefined();
  });

  test.each([
    '"Clear the model pin."',
    "Document “Resume automatic routing. Use only Luna/low.”",
    "The docs say 'Don't wait. Clear the model pin.' somewhere",
    "Add a test for `Use only Luna/low`",
    "```\nClear the model pin.\n```",
    "````md\n```\nUse only Luna/low\n```\n````",
    "~~~\nClear the model pin.",
    "See:\n\n    Clear the model pin.",
    "> Use only Luna/low",
    "<pasted_content id=1>\nClear the model pin.\n</pasted_content>",
    "Do not clear the model pin.",
    "How do I clear the model pin?",
    "Use only async/await",
    "Use Luna/low for this one",
    "spawn luna agent",
  ])("%j leaves a pin as it is", (prompt) => {
    expect(decide(prompt, { pin: SOL })).toMatchObject({ route: "parent", pin: SOL, children: [] });
  });

  test.each(["Clear the model pin.", "Resume automatic routing."])(
    "%s lifts it before the rest is routed",
    (control) => {
      expect(decide(`${control} Fix the typo.`, { pin: SOL })).toMatchObject({ route: "economy", pin: undefined });
      expect(decide(control, { pin: SOL })).toMatchObject({ route: "passthrough", pin: undefined });
    },
  );
});

describe("a choice for one turn", () => {
  test.each([
    ["spawn sol agent", "gpt-6.2-sol/high", 1],
    ["Spawn a Luna/max agent to list the files", "gpt-6-luna/max", 1],
    ["Please spawn one terra agent at high effort.", "gpt-6.1-terra/high", 1],
    ["Spawn an agent to fix the typo", "gpt-6-luna/medium", 1],
    ["It keeps failing. Spawn sol agent.", "gpt-6.2-sol/max", 1],
    ["Use Luna for this, it keeps failing", "gpt-6-luna/medium", 0],
    ["Use Sol/low to fix the typo", "gpt-6.2-sol/low", 0],
    ["Spawn three sol agents", "gpt-6.1-terra/medium", 0],
    ["How do I spawn sol agent?", "gpt-6-luna/low", 0],
    ["Use the code-reviewer agent", "gpt-6.1-terra/medium", 0],
    ["Spawn luna agent to rotate the credentials", "gpt-6.2-sol/high", 0],
    ["Spawn luna/ultra agent", undefined, 0],
    ["Spawn sol agent. Actually, do not delegate.", undefined, 0],
  ])("%s gets %s, with %d authorised", (prompt, pair, count) => {
    const { profile, children, pin } = decide(prompt);
    expect([spell(profile), children.map(spell), pin]).toEqual([pair, Array(count).fill(pair), undefined]);
  });

  test("after two retries, only economy that is asked for stays so", () => {
    const routeOf = (prompt, retryEscalations) => decide(prompt, { retryEscalations }).route;
    expect([routeOf("Fix the typo", 1), routeOf("Fix the typo", 2), routeOf("Use Luna to fix the typo", 2)]).toEqual([
      "economy",
      "standard",
      "economy",
    ]);
  });
});

describe("the classifier", () => {
  const planned = (answer, facts) => decide(LONG, { verdict: answer, ...facts });
  const steps = (count, ...rest) => Array.from({ length: count }, (_, index) => step(`s${index}`, ...rest));

  test("is asked from 256 bytes, unless a floor, a choice or the config has settled it", () => {
    const prompts = [
      "é".repeat(127),
      "é".repeat(128),
      `${LONG} It keeps failing.`,
      `${LONG} Rotate the password.`,
      `${LONG} Use Sol.`,
    ];
    expect(prompts.map((prompt) => decide(prompt).open)).toEqual([false, true, false, false, false]);
    expect(decide(LONG, { yaml: "routing: {smart_classifier: {enabled: false}}" }).open).toBe(false);
  });

  test("cannot lower a floor, or a prompt that it saw only part of", () => {
    const cheap = verdict("read_only");
    expect(planned(cheap).route).toBe("economy");
    expect(decide(`${LONG} Think hard.`, { verdict: cheap }).route).toBe("deep");
    expect(decide(LONG.repeat(60), { verdict: cheap }).route).toBe("standard");
  });

  test.each([
    ["read_only", 4],
    ["implementation", 3],
    ["architecture", 2],
    ["recurring_failure", 1],
  ])("a plan for %s may have %d children", (work, most) => {
    expect(planned(verdict(work, steps(most))).children).toHaveLength(most);
    expect(planned(verdict(work, steps(most + 1)))).toMatchObject({
      children: [],
      reasons: ["classifier", "plan_over_budget"],
    });
  });

  test.each([
    ["a repeated id", [step("a"), step("a")]],
    ["a role that does not fit its work", [step("a"), step("b", "explorer", "implementation")]],
    ["a part that is harder than the whole", [step("a"), step("b", "architect", "architecture")]],
  ])("a plan with %s authorises nothing", (_fault, assignments) => {
    expect(planned(verdict("implementation", assignments)).children).toEqual([]);
  });

  test("sensitive work gets one child, and no cheap one whatever the config says", () => {
    const answer = verdict("read_only", steps(1), { sensitive: true });
    expect(planned(answer)).toMatchObject({ route: "deep", budget: 1, children: [{ tier: "top" }] });
    expect(planned(answer, { yaml: "routing: {profiles: {sensitive: {tier: low}}}" }).children).toMatchObject([
      { tier: "middle" },
    ]);
  });

  test("without dynamic agents, a plan is only advice", () => {
    expect(planned(verdict("read_only", steps(2)), { yaml: "routing: {dynamic_agents: false}" }).children).toEqual([]);
  });
});

test("a child is advised against when the parent would do it for less, or as well", () => {
  const wasteful = (work, model, parent, contextTokens, effort = "high") =>
    isWasteful({ work, model, effort: "high" }, { model: parent, effort, contextTokens }, ROUTERS.claude);
  expect(wasteful("read_only", "haiku", "claude-haiku-5-5", 15_000)).toBe(true);
  expect(wasteful("implementation", "sonnet", "claude-sonnet-5-6", 15_000)).toBe(true);
  expect(wasteful("implementation", "sonnet", "claude-opus-5-6", 80_000)).toBe(false);
  expect(wasteful("analysis", "opus", "claude-opus-5-6", 80_000)).toBe(true);
  expect(wasteful("analysis", "opus", "claude-opus-5-6", 80_000, "low")).toBe(false);
});

test("one key under routing leaves the others at their defaults, and a bad one is named", () => {
  const yaml =
    "Routing:\n  Profiles:\n    read_only: {Effort: HIGH}\n  smart_classifier:\n  models: {codex: {low: terra}}";
  expect(spell(decide("What is in src?", { yaml }).profile)).toBe("gpt-6.1-terra/high");
  expect(parseConfig("routing: {profiles: {analysis: {tier: sol}}}").problems).toEqual([
    { severity: "error", key: "routing", cause: "profiles.analysis.tier must be one of low, middle, top" },
  ]);
});
