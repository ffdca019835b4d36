import { expect, test } from "bun:test";
import { USER_CONFIG } from "../support/folders.ts";
import { setup } from "../support/install.ts";
import { BINARY, CONFIG, lines, Repo } from "../support/repo.ts";
import { Conversation, codexLogs, codexMeta, jsonl } from "../support/transcripts.ts";

/** Runs the binary on a real terminal, and types each answer once its question has appeared. */
async function converse(repo, exchanges, args = []) {
  const waiting = [...exchanges];
  const drained = Promise.withResolvers();
  let screen = "";
  let seen = 0;
  const child = Bun.spawn([BINARY, ...args], {
    cwd: repo.root,
    env: { ...repo.env, TERM: "xterm" },
    timeout: 20_000,
    terminal: {
      cols: 200,
      exit: drained.resolve,
      data(terminal, bytes) {
        screen += Bun.stripANSI(Buffer.from(bytes).toString());
        if (waiting.length === 0 || !screen.includes(waiting[0][0], seen)) return;
        seen = screen.length;
        terminal.write(waiting.shift()[1]);
      },
    },
  });
  const [code] = await Promise.all([child.exited, drained.promise]);
  child.terminal.close();
  expect(waiting).toEqual([]);
  return { code, screen };
}

test("it lists the eight modes, asks one question at a time, and shows the diff before it applies", async () => {
  const repo = new Repo().fakeClient("codex", "0.177.4");
  const { code, screen } = await converse(repo, [
    ["or a name: [setup]", "99\r"],
    ["not on the list", "Setup\r"],
    ["Set up where? (user / repo) [user]", "repo\r"],
    ["[codex]", "\r"],
    ["[gpt-6-luna]", "haiku\r"],
    ["not a model id", "gpt-5.6-luna\r"],
    ["(audit / redirect / outline) [audit]", "\r"],
    ["[repo]", "\r"],
    ["Apply these changes?", "y\r"],
  ]);
  expect(code).toBe(0);
  expect(screen).toMatch(
    /1\. inspect.*2\. setup.*3\. doctor.*4\. explain.*5\. benchmark.*6\. report.*7\. disable.*8\. remove.*\+mode: audit.*Apply/s,
  );
  expect(repo.read(CONFIG)).toContain("worker_model: gpt-5.6-luna");
});

test.each([
  ["copilot-cli", "this is 1.0.59"],
  ["vscode", "Local harness"],
])("it does not offer redirect on %s, and a no changes nothing", async (client, why) => {
  const repo = new Repo().fakeClient("copilot", "1.0.59");
  const before = repo.snapshot();
  const { code, screen } = await converse(repo, [
    ["or a name:", "2\r"],
    ["Set up where?", "repo\r"],
    ["Which client?", `${client}\r`],
    ["Worker model?", "\r"],
    ["[repo]", "\r"],
    ["Apply these changes?", "\r"],
  ]);
  expect(screen).toContain(why);
  expect(screen).not.toContain("audit / redirect");
  expect([code, repo.snapshot()]).toEqual([1, before]);
});

test("it offers a forecast before setup, with progress, and can stop there", async () => {
  const repo = new Conversation(new Repo(), "session").idle(3).save();
  const { code, screen } = await converse(repo, [
    ["or a name:", "setup\r"],
    ["whether it would pay?", "\r"],
    ["Go on with setup?", "no\r"],
  ]);
  expect(screen).toMatch(/logs\.\.\. 100%.*will not pay here/s);
  expect([code, repo.has(CONFIG)]).toEqual([0, false]);
});

test("every default after a forecast gives the setup that it recommended", async () => {
  const talk = new Conversation(new Repo().fakeClient("claude", "2.1.358"), "session");
  const repo = talk.read("a.go", lines(400)).idle(4).save();
  const { command } = repo.runJson("forecast").recommendation;
  const questions = ["would pay?", "Go on with", "[user]", "Which client?", "Worker model?", "Mode?", "[y/N]"];
  const { screen } = await converse(repo, [
    ["or a name:", "setup\r"],
    ...questions.map((text) => [text, "\r"]),
    ["Apply these changes?", "y\r"],
  ]);
  expect(command).toMatch(/--mode (outline|redirect) --holdout 20$/);
  expect(screen).toContain(
    `setup --scope user --client claude --model haiku ${command.slice(command.indexOf("--mode"))}`,
  );
  expect(repo.read(USER_CONFIG)).toContain("holdout_percent: 20\n");
  expect(repo.has(CONFIG)).toBe(false);
}, 60_000);

test("it shows a benchmark's run count and asks before any run", async () => {
  const repo = new Repo().fakeClient("claude", "2.1.358");
  const { code, screen } = await converse(repo, [
    ["or a name:", "5\r"],
    ["Which tasks?", "github-actions\r"],
    ["Cache state?", "warm\r"],
    ["US dollars?", "\r"],
    ["Go ahead?", "\r"],
  ]);
  expect(screen).toContain("30 runs with your account, billed to it, until $5.00 is spent");
  expect([code, repo.has(".token-optimizer")]).toEqual([1, false]);
});

test("it explains a path, and removes one client of two", async () => {
  const repo = setup(setup(new Repo({ "big.txt": lines(600) }), "claude"), "codex");
  const { screen } = await converse(repo, [
    ["[status]", "4\r"],
    ["JSON payload:", "big.txt\r"],
  ]);
  expect(screen).toMatch(/classification: +oversized/);
  await converse(repo, [
    ["[status]", "remove\r"],
    ["Which client?", "codex\r"],
    ["Apply these changes?", "yes\r"],
  ]);
  expect([repo.has(".claude"), repo.has(".codex")]).toEqual([true, false]);
});

test.each([
  ["Ctrl-C", "\x03"],
  ["Ctrl-D", "\x04"],
])("%s cancels", async (_name, key) => {
  expect(await converse(new Repo(), [["or a name:", key]])).toMatchObject({
    code: 1,
    screen: expect.stringContaining("cancelled"),
  });
});

test("a link out of the repository is confirmed by its path, even with --yes", async () => {
  const repo = new Repo({ "~/settings.json": "{}" }).link(".claude/settings.json", "../../home/settings.json");
  await converse(
    repo,
    [[`${repo.home}/settings.json. Edit that file?`, "y\r"]],
    ["setup", "--client", "claude", "--yes"],
  );
  expect(repo.json("../home/settings.json").hooks).toBeDefined();
});

test("a newcomer sees the bill first: this folder's, or that of all projects where it has none", async () => {
  const repo = new Conversation(new Repo(), "session").idle(3).save();
  const { screen } = await converse(repo, [
    ["or a name: [optimize]", "?\r"],
    ["switch back on", "\x03"],
  ]);
  const cost = repo.run("report").out.match(/^Cost +(\S+)/m)[1];
  expect(screen).toMatch(
    /The bill in repo.*What caused it.*By model.*opus.*Press Enter for optimize.*1\. inspect.*8\. remove/s,
  );
  expect(screen).toContain(cost);

  const elsewhere = await converse({ ...repo, env: repo.env, root: repo.home }, [["or a name:", "report\r"]]);
  expect(elsewhere.screen).toMatch(/The bill in all projects.*token-optimizer report --all-projects/s);
  expect(elsewhere.screen).toContain(cost);
});

test("the first screen fits 24 rows, and marks a partial bill without asking for prices", async () => {
  const repo = new Repo();
  for (const model of ["claude-opus-5-6", "claude-sonnet-4-6", "claude-haiku-4-5", "nobody-knows-1"])
    new Conversation(repo, model, model).read("a.go", lines(400)).idle(3).save();
  const { screen } = await converse(repo, [["or a name:", "\x03"]]);
  const first = screen.slice(0, screen.indexOf("or a name:"));
  expect(first).toMatch(/Cost +\$[\d.]+\+ +without 4 unpriced requests.*2 other models/s);
  expect(first).not.toMatch(/prices: |inspect/);
  expect(first.split("\n").length).toBeLessThan(21);
});

test("a subscriber's limits take the place of the bill", async () => {
  const repo = new Repo();
  const timestamp = new Date(Date.now() - 60_000).toISOString();
  const primary = { used_percent: 42, window_minutes: 300, resets_at: Math.round(Date.now() / 1000) + 3600 };
  const rows = [
    codexMeta(repo.root, "thread"),
    { ...codexLogs("answer", "thread", "thread", { input_tokens: 9000 }), timestamp },
    { type: "event_msg", timestamp, payload: { type: "token_count", rate_limits: { primary } } },
  ];
  repo.write({ "~/.codex/sessions/rollout-thread.jsonl": jsonl(rows) });
  const { screen } = await converse(repo, [["or a name:", "\x03"]]);
  expect(screen).toMatch(/limits.*42% used.*What caused your use.*By model.*not what you pay.*Press Enter/s);
  expect(screen).not.toContain("The bill");
});

test("with no logs and no client, it says so and suggests the demo", async () => {
  const { screen } = await converse(new Repo(), [["or a name: [demo]", "\x03"]]);
  expect(screen).toContain("no bill to show yet");
});
