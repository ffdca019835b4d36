/** When the real clients compact under `turn_compaction`, and when they must not. */

import { describe, expect, test } from "bun:test";
import { DRIVERS, keepUserConfig, play, repoWithClients, runAsync } from "../support/clients.ts";
import { USER_CONFIG, USER_LOG } from "../support/folders.ts";
import { CAN_MANAGE, manageClient } from "../support/managed.ts";
import { hurryClock, replaceBinary } from "../support/mod.ts";
import { HAS_TMUX, openClient, waitFor } from "../support/tmux.ts";

const SUMMARY = "<summary>Some work was done.</summary>";
const CARRY_OVER = "token-optimizer: carried over";
const AT_TURN_END = "turn_compaction_claude: 160000\n";
/** The mod looks one second after a turn has ended. */
const QUIET_MILLISECONDS = 2000;

const bash = (command, more) => [{ tool: "Bash", input: { command, ...more } }];
const isSummary = ({ text }) => /create a detailed summary|CONTEXT CHECKPOINT COMPACTION/.test(text);
const nameRequest = (turn) =>
  isSummary(turn) ? "summary" : turn.text.includes("keeps the cache warm") ? "ping" : "step";
const listRequests = ({ turns }) => turns.filter(({ thread }) => thread === "main").map(nameRequest);
const listLogged = (repo) =>
  repo
    .log(USER_LOG)
    .filter(([, outcome]) => outcome.startsWith("compact"))
    .map(([, outcome, rule]) => `${outcome} ${rule}`);

/** Reports a context of one size until it has been summarised, and of another from then on. */
const meterSizes =
  (before, after = 30_000) =>
  ({ body }) => {
    const input = JSON.stringify(body).includes("Some work was done.") ? after : before;
    return { input, cached: input - 1000, output: 40 };
  };

function setUp(config, files = {}) {
  const allowed = JSON.stringify({ permissions: { allow: ["Bash(sleep *)", "Bash(sh *)"] } });
  const repo = repoWithClients({
    [USER_CONFIG]: config,
    "~/.claude/settings.json": allowed,
    "wait.sh": "until [ -e $1 ]; do sleep 0.1; done\n",
    ...files,
  });
  expect(repo.run("setup --scope user --client claude --mode off").code).toBe(0);
  return repo;
}

async function openClaude(repo, options) {
  const client = await openClient(repo, "claude", { meter: meterSizes(170_000), ...options });
  let seen = 0;
  return {
    ...client,
    /** The next line that the lever logs. */
    async readDecision() {
      const decision = await waitFor(() => listLogged(repo)[seen], client.read);
      seen++;
      return decision;
    },
  };
}

describe.skipIf(!HAS_TMUX)("Claude Code", () => {
  test("compacts after the turn and not within it, carries over once, and does not compact again for nothing", async () => {
    const repo = setUp(`${AT_TURN_END}context_window_claude: 300000\n`);
    const main = [bash("sleep 1.5"), "One.", SUMMARY, "Two."];
    using client = await openClaude(repo, { main, meter: meterSizes(170_000, 165_000) });
    await client.submit("Never touch the lock file");
    expect(await client.readDecision()).toBe("compacted turn_end");
    await client.see("Compacted this conversation between turns");
    await client.submit("Go on");
    await client.see("Two.");
    await Bun.sleep(QUIET_MILLISECONDS);

    expect(listRequests(client)).toEqual(["step", "step", "summary", "step"]);
    const [, , summary, next] = client.turns;
    expect(summary.text.split("every rule, constraint, preference")).toHaveLength(2);
    expect(next.text.split(CARRY_OVER)).toHaveLength(2);
    expect(next.text).toContain("<user_message>\\nNever touch the lock file");
    const row = repo.runJson("status").levers.find(({ id }) => id === "turn_compaction");
    expect(row).toMatchObject({ on: true, last_acted: expect.any(String) });
  });

  test("waits while an approval, a question, a draft, a dialog or a background task is open", async () => {
    const repo = setUp(AT_TURN_END);
    const options = ["Postgres", "SQLite"].map((label) => ({ label, description: label }));
    const questions = [{ question: "Which database?", header: "Database", options, multiSelect: false }];
    const agent = { subagent_type: "general-purpose", description: "Look", prompt: "Look around" };
    const main = [
      ...[bash("touch a"), [{ tool: "AskUserQuestion", input: { questions } }]],
      "Shall I delete it?",
      ...[bash("sh wait.sh typed"), "One."],
      ...[bash("sh wait.sh opened"), "Two."],
      ...[bash("sh wait.sh shell", { run_in_background: true }), "Three."],
      ...[[{ tool: "Agent", input: agent }], "Four."],
      ...["Five.", SUMMARY],
    ];
    using client = await openClaude(repo, { main, worker: [bash("sh wait.sh agent")] });
    const startTurn = async (prompt) => {
      const count = client.turns.length;
      await client.submit(prompt);
      await waitFor(() => client.turns.length > count, client.read);
    };

    await client.submit("Set up the store");
    await client.see("Do you want to proceed?");
    await Bun.sleep(QUIET_MILLISECONDS);
    client.press("Enter");
    await client.see("Postgres");
    await Bun.sleep(QUIET_MILLISECONDS);
    client.press("Escape");
    expect(await client.readDecision()).toBe("compaction_held unfinished");

    await client.submit("Clean up");
    expect(await client.readDecision()).toBe("compaction_held question");

    await startTurn("Leave it");
    client.press("-l", "and then");
    await client.see("and then");
    repo.write({ typed: "" });
    expect(await client.readDecision()).toBe("compaction_held typing");

    await startTurn(" test it");
    await client.submit("/status");
    await client.see("Session ID");
    repo.write({ opened: "" });
    expect(await client.readDecision()).toBe("compaction_held dialog");
    client.press("Escape");
    await client.see("Two.");

    await client.submit("Start the server");
    expect(await client.readDecision()).toBe("compaction_held background");
    repo.write({ shell: "" });
    expect(await client.readDecision()).toBe("compaction_held background");
    expect(listRequests(client)).not.toContain("summary");

    repo.write({ agent: "" });
    expect(await client.readDecision()).toBe("compacted turn_end");
    expect(client.turns.filter(isSummary).map(({ thread }) => thread)).toEqual(["main"]);
  });

  test("compacts a smaller context just before its cache lapses, after the last ping", async () => {
    const pings = "keep_warm_pings: 1\nkeep_warm_returns: [40, 80, 95, 95, 95, 95]\n";
    const repo = setUp(`${AT_TURN_END}turn_compaction_idle_claude: 130000\n${pings}`);
    hurryClock(repo, 2);
    using client = await openClaude(repo, { main: ["One.", ".", SUMMARY], meter: meterSizes(140_000) });
    await client.submit("First prompt");
    expect(await client.readDecision()).toBe("compacted idle");
    expect(listRequests(client)).toEqual(["step", "ping", "summary"]);
  });

  test("does not ask again after another hook has vetoed the compaction", async () => {
    const hooks = { PreCompact: [{ hooks: [{ type: "command", command: "echo no >&2; exit 2" }] }] };
    using client = await openClaude(setUp(AT_TURN_END, { ".claude/settings.json": JSON.stringify({ hooks }) }), {
      main: ["One.", "Two."],
    });
    await client.submit("First prompt");
    expect(await client.readDecision()).toBe("compaction_failed turn_end");
    await client.submit("Second prompt");
    await client.see("Two.");
    await Bun.sleep(QUIET_MILLISECONDS);
    expect(client.read().match(/PreCompact/g) ?? []).toHaveLength(1);
    expect(listRequests(client)).toEqual(["step", "step"]);
  });

  test("stops at once when it is switched off, or when the binary goes", async () => {
    const repo = setUp(AT_TURN_END);
    using client = await openClaude(repo, { main: ["Ready?", "One.", "Two."] });
    await client.submit("First prompt");
    expect(await client.readDecision()).toBe("compaction_held question");
    for (const [answer, breakIt] of [
      ["One.", () => repo.write({ [USER_CONFIG]: `${AT_TURN_END}enabled: false\n` })],
      ["Two.", () => replaceBinary(repo.write({ [USER_CONFIG]: AT_TURN_END }))],
    ]) {
      breakIt();
      await client.submit(`Say ${answer.toLowerCase()}`);
      await client.see(answer);
      await Bun.sleep(QUIET_MILLISECONDS);
    }
    expect(listRequests(client)).toEqual(["step", "step", "step"]);
  });

  test.skipIf(!CAN_MANAGE)("on a managed machine it still sees a background shell, and carries over", async () => {
    const repo = setUp(AT_TURN_END);
    const main = [bash("sh wait.sh shell", { run_in_background: true }), "One.", "Two.", SUMMARY, "Three."];
    using client = await openClaude(repo, { main, bin: manageClient(repo) });
    await client.submit("Start the server");
    expect(await client.readDecision()).toBe("compaction_held background");
    repo.write({ shell: "" });
    expect(await client.readDecision()).toBe("compacted turn_end");
    await client.submit("Go on");
    await client.see("Three.");
    expect(client.turns.at(-1).text).toContain(CARRY_OVER);
  });
});

test("Claude Code does not compact a run of one prompt", async () => {
  const { main } = await play(setUp(AT_TURN_END), "claude", { main: [], meter: meterSizes(170_000) });
  expect(main.map(nameRequest)).toEqual(["step"]);
});

describe("Codex", () => {
  function setUpCodex() {
    const repo = repoWithClients({ [USER_CONFIG]: "turn_compaction_percent_codex: 51\n" });
    expect(repo.run("setup --scope user --client codex --mode off").code).toBe(0);
    return repo;
  }

  test.skipIf(!HAS_TMUX)("compacts after the turn and not within it, keeps a draft, and carries over", async () => {
    const patch = "*** Begin Patch\n*** Add File: made.txt\n+text\n*** End Patch";
    const first = [{ tool: "exec_command", input: { cmd: "sleep 1" } }];
    const main = [first, "A title", [{ tool: "apply_patch", input: patch }], "One.", SUMMARY, "Two."];
    // The request for a title, which alone has a schema, is a small conversation of its own.
    const meter = (request) => meterSizes(request.body.text?.format ? 10_000 : 133_000)(request);
    using client = await openClient(setUpCodex(), "codex", { main, meter });
    await client.submit("First prompt");
    await waitFor(() => client.turns.length > 0);
    client.press("-l", "and then");
    await client.see("Context compacted");
    await client.submit(" go on");
    await client.see("Two.");
    expect(listRequests(client)).toEqual(["step", "step", "step", "step", "summary", "step"]);
    expect(client.turns.at(-1).text).toContain("and then go on");
    expect(client.turns.at(-1).text).toContain("Files that you changed, latest first: `made.txt`");
  });

  test.each([
    ["gpt-6.3-astra", 131_784],
    ["gpt-6.2-sol", 242_250],
  ])("on %s the percentage stands for the size that doctor names", async (model, point) => {
    const repo = setUpCodex();
    repo.write({ "~/.codex/config.toml": `model = "${model}"\n${repo.read("../home/.codex/config.toml")}` });
    expect(repo.run("doctor --scope user --client codex --verbose").out).toContain(
      `above ${point.toLocaleString("en")} tokens`,
    );
    const listAt = async (tokens) =>
      (await play(repo, "codex", { main: [], meter: meterSizes(tokens) }, keepUserConfig(DRIVERS.codex))).main;
    expect((await listAt(point - 100)).map(nameRequest)).toEqual(["step"]);
    expect((await listAt(point)).map(nameRequest)).toEqual(["step", "summary"]);
  });
});

test.each([
  ["codex", "turn_compaction_percent_codex=51", "was then compacted, which it was not before"],
  ["claude", "turn_compaction_claude=160000", "the mod loads"],
])("optimize tries it on %s, and undo takes it out", async (client, setting, evidence) => {
  const repo = repoWithClients({ "~/.codex/config.toml": "# mine\n" });
  const { exitCode, stdout, stderr } = await runAsync(
    repo,
    `optimize --only turn_compaction --set ${setting} --yes --json`,
  );
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toContain(evidence);
  expect(repo.runJson("status").applied).toMatchObject([{ lever: "turn_compaction", client }]);
  expect(repo.run("optimize --undo --yes").code).toBe(0);
  expect(repo.read("../home/.codex/config.toml")).toBe("# mine\n");
  expect(repo.has("../home/.claude/skills/token-optimizer-mod")).toBe(false);
});
