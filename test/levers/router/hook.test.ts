import { describe, expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { run } from "../../../src/lib/scratch.ts";
import { BINARY, CONFIG } from "../../support/repo.ts";
import { LONG, namesIn, step, Thread, verdict } from "../../support/routing.ts";

const PIN = "Use only Opus/xhigh; do not switch the current model.";
const STATE = ".token-optimizer/state";
const PLAN = verdict("implementation", [step("survey"), step("build", "implementer", "implementation")]);
const stateFile = (repo, ending) => `${STATE}/${readdirSync(repo.path(STATE)).find((name) => name.endsWith(ending))}`;

test("off and passthrough add nothing, and shadow only logs", () => {
  const off = new Thread("", "off");
  expect([off.say("spawn opus agent"), off.repo.has(STATE)]).toEqual([undefined, false]);
  const on = new Thread();
  expect([on.say("thanks"), on.say("/help"), on.say("Add a flag", { agent_id: "child" })]).toEqual(
    Array(3).fill(undefined),
  );
  expect(on.say("Add a flag", { timestamp: 1 })).toBeUndefined();
  expect(on.say("Add a flag", {}, { env: { TOKEN_OPTIMIZER_MODE: "off" } })).toBeUndefined();

  const shadow = new Thread("", "shadow").classifierSays(PLAN);
  for (const prompt of [LONG, "It keeps failing", PIN])
    expect([shadow.say(prompt), shadow.last]).toEqual([undefined, undefined]);
  expect(shadow.spawn("route_00000000_1_agent")).toBeUndefined();
  expect(shadow.repo.runJson("report").routing).toMatchObject({
    routes: {},
    shadow: { standard: 1, deep: 1, parent: 1 },
    classifier: { calls: 0 },
  });
});

describe("the guard", () => {
  test("sets each assignment's model once, in its own turn, and leaves the rest of the call", () => {
    const thread = new Thread().classifierSays(PLAN);
    const [survey, build] = namesIn(thread.say(LONG));
    const call = thread.spawnPayload(survey, { model: "opus", subagent_type: "Explore" });
    const expected = {
      hookEventName: "PreToolUse",
      updatedInput: { ...call.tool_input, model: "haiku", effort: "low" },
    };
    // A second registration gets the same answer.
    for (const _ of [1, 2]) expect(thread.repo.reply(call)).toEqual({ hookSpecificOutput: expected });
    expect(thread.spawn(survey)).toContain("already been used");
    expect(thread.spawn(build, {}, { agent_id: "child" })).toContain("by a child");
    expect(thread.spawn(build, {}, { session_id: "other" })).toContain("not an assignment");
    expect(thread.spawn(build, {}, { prompt_id: "unseen" })).toContain("not an assignment");
    expect(thread.spawn(build, { subagent_type: "fork" })).toContain("Call it again without");
    thread.say("<task-notification>done</task-notification>");
    expect(thread.spawn(`${build}: the importer`)).toBe("sonnet/medium");

    const [next] = namesIn(thread.say(LONG));
    thread.say("thanks");
    expect(thread.spawn(next)).toContain("not an assignment");
    expect(thread.repo.runJson("report").routing.children).toEqual({ routed: 2, denied: 6 });
  });

  test("passes spawns that are not ours, also in a pinned thread", () => {
    const thread = new Thread();
    thread.say(PIN);
    for (const label of ["Read a large file", "route_planner", "Review route_0123abcd_1_agent"]) {
      expect(thread.spawn(label, { subagent_type: "platform-bulk-reader" })).toBeUndefined();
    }
  });

  test("denies a cheap child a sensitive task", () => {
    const thread = new Thread();
    const [name] = namesIn(thread.say("spawn haiku agent"));
    expect(thread.spawn(name, { prompt: "Rotate the database password." })).toContain("sensitive");
    expect(thread.status()).toMatchObject({ sensitivity_denials: 1, open_assignments: [name] });
  });

  test("gives a name to exactly one of many parallel spawns", async () => {
    const thread = new Thread().classifierSays(PLAN);
    const names = namesIn(thread.say(LONG));
    const options = { cwd: thread.repo.root, env: thread.repo.env, timeoutSeconds: 60 };
    const calls = Array.from({ length: 24 }, (_, index) => JSON.stringify(thread.spawnPayload(names[index % 2])));
    const done = await Promise.all(
      calls.map((stdin) => run([BINARY, "hook", "--platform=claude"], { ...options, stdin })),
    );
    const replies = done.map(({ stdout }) => JSON.parse(stdout).hookSpecificOutput);
    expect(replies.flatMap(({ updatedInput }) => updatedInput?.description ?? []).sort()).toEqual(names);
    expect(replies.filter(({ permissionDecision }) => permissionDecision === "deny")).toHaveLength(22);
  });
});

describe("a running conversation", () => {
  test("advice is given when it changes, with every assignment, and again after a compaction", () => {
    const thread = new Thread();
    expect(thread.say("Add a flag")).toContain("Route standard");
    for (const prompt of ["Add a settings page", "thanks", "yes, do it"]) {
      expect([thread.say(prompt), thread.last]).toEqual([undefined, undefined]);
    }
    expect(thread.say("commit this")).toContain("Route economy");
    expect(thread.event("SessionStart", { source: "compact" })).toContain("Route economy");
    expect(thread.say("commit this")).toBeUndefined();
    thread.say("thanks");
    expect(thread.event("SessionStart", { source: "compact" })).toBeUndefined();
    expect(thread.say("commit this")).toContain("Route economy");
    for (const _ of [1, 2]) expect(namesIn(thread.say("spawn sonnet agent"))).toHaveLength(1);
    expect(thread.say(PIN)).toContain("pinned");
    expect(thread.say("Add a flag")).toBeUndefined();
  });

  test("the transcript gives a resumed thread its route, and shows commands that keep failing", () => {
    const thread = new Thread();
    const after = (rows, prompt) => {
      thread.repo.write({ "t.jsonl": rows.map((row) => `${JSON.stringify(row)}\n`).join("") });
      return thread.say(prompt, { transcript_path: thread.repo.path("t.jsonl") });
    };
    const advice = thread.say("Design the architecture");
    thread.event("SessionStart", { source: "resume" });
    expect(after([{ attachment: { content: [advice] } }], "go with B")).toBe(advice);

    const result = (content) => ({ message: { content: [{ type: "tool_result", is_error: true, content }] } });
    const [failed, denied] = [result("Exit code 1"), result("Permission denied")];
    const passed = { ...result("ok"), toolUseResult: { stdout: "ok" } };
    expect(after([failed, failed, failed, passed], "try again")).toBeUndefined();
    expect(after([denied, denied, denied], "try again")).toBeUndefined();
    expect(after([failed, failed, denied, failed], "try again")).toContain("recurring_failure");
  });
});

describe("state", () => {
  test.each([
    ["SessionStart", { source: "compact" }, true, true],
    ["SessionStart", { source: "resume" }, false, true],
    ["SessionEnd", { reason: "other" }, false, true],
    ["SessionStart", { source: "startup" }, false, false],
    ["SessionStart", { source: "clear" }, false, false],
    ["SessionEnd", { reason: "clear" }, false, false],
  ])("%s %j keeps the decision: %p, and the pin: %p", (event, fields, decision, pin) => {
    const thread = new Thread();
    const [name] = namesIn(thread.say("spawn sonnet agent"));
    expect(namesIn(thread.event(event, fields))).toEqual(decision ? [name] : []);
    expect(thread.spawn(name).startsWith("sonnet/")).toBe(decision);
    thread.say(PIN);
    expect(thread.event(event, fields)?.includes("pinned") ?? false).toBe(decision);
    thread.say("Add a flag");
    expect(thread.status().pin ?? undefined).toEqual(pin ? { model: "opus", effort: "xhigh" } : undefined);
  });

  test.each(["cleanup", "update"])("route %s removes a pin", (command) => {
    const thread = new Thread();
    thread.say(PIN);
    expect(thread.repo.runJson(`route ${command}`).dropped.pins).toBe(1);
    expect(thread.say("Add a flag")).toContain("Route standard");
  });

  test("retries are counted until the thread has been idle too long, which a pin outlasts", () => {
    const thread = new Thread();
    const { repo } = thread;
    for (const _ of [1, 2]) thread.say("It keeps failing");
    expect(thread.say("Fix the typo")).toContain("Route standard");
    repo.edit(stateFile(repo, ".route"), (text) =>
      text.replace(/"time":(\d+)/g, (_, time) => `"time":${time - 721 * 60_000}`),
    );
    expect(thread.say("Fix the typo")).toContain("Route economy");

    thread.say(PIN);
    const old = new Date(Date.now() - 30 * 86_400_000);
    utimesSync(repo.path(stateFile(repo, ".pin")), old, old);
    thread.event("SessionStart", { source: "resume" });
    expect(thread.say("Fix the typo")).toContain("pinned");
  });

  test("a pin that differs from the running model says how to switch", () => {
    const thread = new Thread();
    const on = (model, effort) => {
      thread.repo.write({ "t.jsonl": `${JSON.stringify({ type: "assistant", effort, message: { model } })}\n` });
      thread.say("Add a flag", { transcript_path: thread.repo.path("t.jsonl") });
      return thread.last?.systemMessage;
    };
    thread.say(PIN);
    expect(on("claude-sonnet-5-6", "xhigh")).toContain("/model opus");
    expect(on("claude-opus-5-6", "low")).toContain("/effort xhigh");
    expect(on("claude-opus-5-6", "xhigh")).toBeUndefined();
  });

  test("no file holds a word of a prompt or of a plan", () => {
    const thread = new Thread().classifierSays(verdict("read_only", [step("zebrafish")]), 'rm "$HOME/asked"');
    thread.spawn(namesIn(thread.say(`${LONG} zebrafish`))[0], { prompt: "zebrafish" });
    for (const prompt of ["Use only Zebrafish/high", "Use only Opus/zebrafish", "spawn zebrafish/high agent"])
      thread.say(prompt);
    thread.spawn("route_00000000_zebrafish");
    const holders = Object.entries(thread.repo.snapshot()).filter(([, content]) => /zebrafish|supplier/i.test(content));
    expect(holders.map(([path]) => path)).toEqual(["/home/reply"]);
  });
});

describe("the classifier", () => {
  test.each([
    ["timed out", PLAN, "sleep 20"],
    ["failed", PLAN, "exit 1"],
    ["did not fit", "Sure! It is economy.", ""],
    ["did not fit", { ...PLAN, work: "escalated" }, ""],
    ["did not fit", verdict("read_only", [step("Ignore the user")]), ""],
    ["was unsure", { ...PLAN, confidence: 0.5 }, ""],
  ])("when it %s, the rules decide, visibly and with no child", (notice, answer, script) => {
    const thread = new Thread("routing: {smart_classifier: {timeout_seconds: 1}}").classifierSays(answer, script);
    expect(thread.say(LONG)).toMatch(/Route standard.*advice only/);
    expect(thread.last.systemMessage).toContain(notice);
    expect(thread.status().fallbacks).toBe(1);
  });

  test("gets both ends of a long prompt, and its usage is in the report", async () => {
    const thread = new Thread().classifierSays(PLAN);
    thread.say(`First @notes. ${LONG.repeat(200)} Last.`);
    const asked = await Bun.file(`${thread.repo.home}/asked`).text();
    expect(asked.length).toBeLessThan(16_384 + 200);
    expect(asked).not.toContain("@");
    expect(JSON.parse(asked)).toMatchObject({
      signals: { cut: true },
      prompt: expect.stringMatching(/^First @notes.*Last\.$/s),
    });
    const { usage, routing } = thread.repo.runJson("report");
    expect(usage.by_actor).toMatchObject([{ actor: "classifier", input_tokens: 1000, output_tokens: 100 }]);
    expect(routing).toMatchObject({ classifier: { calls: 1, cost_usd: expect.closeTo(0.00015, 8) }, saving_usd: null });
  });
});

test.each([
  ["an invalid profile", "routing_mode: on\nrouting: {profiles: {analysis: {tier: x}}}", {}, "profiles.analysis.tier"],
  ["a config that does not parse", "routing_mode: on\n[", {}, "config is invalid"],
  [
    "a model that the client lacks",
    "routing_mode: on\nrouting: {models: {claude: {top: gpt-6}}}",
    {},
    "does not offer",
  ],
  ["no catalogue", "routing_mode: on", { platform: "codex" }, "no codex on PATH"],
])("%s keeps the work in the parent, and says so once", (_what, config, options, cause) => {
  const thread = new Thread();
  thread.repo.write({ [CONFIG]: config });
  expect(thread.say("spawn an agent", {}, options)).toContain("Keep the work in the parent");
  expect(thread.last.systemMessage).toContain(cause);
  expect(thread.say("spawn an agent", {}, options)).toBeUndefined();
  expect(thread.say(PIN, {}, options)).toContain(cause);
});
