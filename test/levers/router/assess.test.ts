import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { fitWeights, readFittingExamples, WEIGHTS_FILE } from "../../../build/fit-prompts.ts";
import { assessPrompt } from "../../../src/levers/router/assess.ts";
import { readPrompt, readSignals } from "../../../src/levers/router/prompt/signals.ts";
import LABELLED from "../../fixtures/prompts.yaml";
import { decide, LONG } from "../../support/routing.ts";

/** The assessment of the last of a thread's prompts. */
const assessLast = (...prompts) =>
  prompts.reduce(({ lastTurn }, prompt) => assessPrompt(readSignals(prompt), { lastTurn, retryEscalations: 0 }), {});

test("the weights are what the fitting prompts give", () => {
  expect(fitWeights(readFittingExamples()) === readFileSync(WEIGHTS_FILE, "utf8"), "bun build/fit-prompts.ts").toBe(
    true,
  );
});

describe("a thread", () => {
  test.each(["yes, all three", "do 2 and 4", "run it", "go with B"])(
    "%s inherits its route, across thanks",
    (prompt) => {
      expect(assessLast("Design the architecture", "thanks", prompt)).toMatchObject({
        work: "architecture",
        uncertain: false,
      });
      expect(assessLast("Fix the typo", prompt).work).toBe("bounded_edit");
      expect(assessLast(prompt)).toMatchObject({ work: undefined, uncertain: true });
    },
  );

  test("a follow-up to sensitive work gets no cheap child", () => {
    const { lastTurn } = assessLast("Rotate the password");
    expect(decide("spawn luna agent, go ahead", { lastTurn }).children).toEqual([]);
  });

  test("a correction is said to be one, and leaves economy", () => {
    expect(assessLast("Fix the typo", "no, that's not what i meant")).toMatchObject({
      work: "implementation",
      correction: true,
    });
    expect(assessLast("Fix the typo", "Add a flag").correction).toBe(false);
  });

  test("what is unlike any prompt is uncertain, and so is its follow-up", () => {
    for (const rest of [[], ["go ahead"]])
      expect(assessLast("qzx vbnk wjjq", ...rest)).toMatchObject({
        work: "implementation",
        uncertain: true,
        required: false,
      });
  });

  test("an error recurs when it is pasted again, or is reported after its fix was corrected", () => {
    const error = (line) => `TypeError: rows.map is not a function (list.ts:${line})`;
    expect(assessLast(error(4), "go ahead", error(19))).toMatchObject({ work: "recurring_failure", required: true });
    expect(assessLast(error(4), "RangeError: invalid array length given").work).toBe("implementation");
    expect(assessLast(error(4), "Add a flag", error(4)).work).toBe("implementation");
    expect(assessLast("the build is broken", "that's wrong", "the build is broken").work).toBe("recurring_failure");
    expect(assessLast("the build is broken", "the page is blank", "the total is wrong").work).toBe("implementation");
    expect(assessLast("It keeps failing", "thanks", "the page is blank").work).toBe("implementation");
  });
});

test.each([
  "Fix the typo in docs/ultrathink.md",
  "Fix the typo in src/auth",
  "Fix the typo in config\\password_rules.py",
  "rename getToken to fetchToken in utils.ts",
  "rename `login` to `enter`",
  "where is login() defined",
  "create a branch called fix-payment-label",
  "do we still need the error page?",
  "delete all the unused imports",
  "put a drop down above the table",
  "add drag and drop to the rows",
  "Add a Tag model and its route, as the plan says",
])("%s has no floor", (prompt) => {
  expect(readSignals(prompt).floors).toEqual([]);
});

test.each(["cat ~/.ssh/id_rsa", "show .env.local", "open certs/server.pem", "list the staging/production hosts"])(
  "%s is sensitive",
  (prompt) => expect(readSignals(prompt).floors).toContain("sensitive"),
);

test.each(["drop all the tables", "delete all the comments in the database", "delete the unused buckets"])(
  "%s destroys data",
  (prompt) => expect(readPrompt(prompt).floors).toContain("sensitive"),
);

test.each(["echo NEXT_AUTH_SECRET", "change MAILER_TOKEN to abc", "commit this, then find out why it leaks memory"])(
  "%s is not economy",
  (prompt) => expect(["read_only", "bounded_edit", undefined]).not.toContain(assessLast(prompt).work),
);

test("a plan to carry out is implementation whatever it discusses, and keeps its floors", () => {
  const plan = "Implement the following plan:\n\n# Design\nWhy is it slow? We weighed the trade-offs of two designs.\n";
  expect(assessLast(plan)).toMatchObject({ work: "implementation", uncertain: false });
  expect(assessLast(`${plan}1. Hash the passwords`).work).toBe("sensitive");
});

test.each([" ", "\n"])("a floor or a control counts in the middle of a long prompt, joined by %j", (joint) => {
  const filler = `The sheet has a title above its header.${joint}`.repeat(400);
  const prompts = [...Object.values(LABELLED).flat(), "Keep using Terra/high for this thread.", "Clear the model pin."];
  const find = (text) => (({ floors, controls }) => ({ floors, controls }))(readPrompt(text));
  for (const prompt of prompts.filter((one) => /^[^/<]/.test(one) && !one.includes("\n"))) {
    expect(find(`${filler}${prompt}.${joint}${filler}`), prompt).toEqual(find(prompt));
  }
});

test("the classifier is asked only where its answer could change what runs", () => {
  const yaml = "routing: {dynamic_agents: false}";
  const unknown = "qzx vbnk wjjq ".repeat(20);
  expect([decide(LONG).open, decide(LONG, { yaml }).open, decide(unknown, { yaml }).open]).toEqual([
    true,
    false,
    false,
  ]);
  expect(decide(unknown, { yaml, steersMainThread: true }).open).toBe(true);
  expect(decide("Yes, go ahead with the second option. ".repeat(8), assessLast("Add a flag")).open).toBe(false);
});
