/** The context window and its carry-over, in the real clients. */

import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { assignGroup } from "../../src/config/switches.ts";
import { shortHash } from "../../src/lib/text.ts";
import { DRIVERS, play, repoWithClients, runAsync } from "../support/clients.ts";
import { CONFIG_FOLDER, STATE_FOLDER } from "../support/folders.ts";
import { HAS_TMUX, openClient, waitFor } from "../support/tmux.ts";

const [CLAUDE_WINDOW, CODEX_WINDOW] = ["context_window_claude=250000", "context_window_codex=245000"];
const SETTINGS = '{ "theme": "dark" }\n';
const RULE = "Never touch the vendor folder.";
const [BRIEF, CARRIED] = ["Keep in the summary", "carried over from before the compaction"];
const SUMMARY = "<summary>Some work was done.</summary>";

/** Applies the window, which runs the client offline first. */
async function optimize(setting, { flags = "", files = {} } = {}) {
  const repo = repoWithClients(files);
  const { stdout, stderr, exitCode } = await runAsync(
    repo,
    `optimize --only context_window --set ${setting} --yes${flags}`,
  );
  expect(exitCode, stderr).toBe(0);
  expect(stdout + stderr).toContain("was compacted, which it was not before");
  return repo;
}

const undo = (repo) => expect(repo.run("optimize --undo --yes").code).toBe(0);

/** A driver whose model reports a context of `tokens` for one request of a thread, by its place. */
function reporting(client, tokens, place, args, thread = "main") {
  const driver = DRIVERS[client];
  let requests = 0;
  return {
    promptArgs: () => args,
    respond(request, answer, id) {
      // A client writes its transcript a moment late, which a real summary always outlasts.
      if (answer === SUMMARY) Bun.sleepSync(300);
      const isLarge = answer && driver.threadOf(request) === thread && requests++ === place;
      return driver.respond(
        isLarge ? { ...request, usage: { input: tokens, cached: 0, output: 40 } } : request,
        answer,
        id,
      );
    },
  };
}

describe("Claude Code", () => {
  const bash = (command) => [{ tool: "Bash", input: { command } }];
  const ARGS = ["-p", `Fix the build. ${RULE}`, "--allowedTools", "Bash,Write"];

  async function work(repo, tokens, args = []) {
    const write = [{ tool: "Write", input: { file_path: repo.path("fixed.txt"), content: "fixed" } }];
    const main = [write, bash("true"), bash("test -f missing.txt || exit 3"), SUMMARY];
    return (await play(repo, "claude", { main }, reporting("claude", tokens, 2, [...ARGS, ...args]))).main;
  }

  test("compacts at the new point and gets the first prompt's rule back, until that is undone", async () => {
    const repo = await optimize(CLAUDE_WINDOW, { files: { "~/.claude/settings.json": SETTINGS } });
    expect(await work(repo, 215_000)).toHaveLength(4);
    const [, , , summarising, after] = await work(repo, 218_000);
    expect(summarising.text).toContain(BRIEF);
    expect(after.text).toContain(`Fix the build. ${RULE}`);
    expect(after.text).toContain("latest first: `fixed.txt`");
    expect(after.text).toContain("failed: test -f missing.txt || exit 3");
    expect(repo.run("doctor --verbose").out).toMatch(/context window: +compacts at 217,000/);
    expect(
      `${Bun.spawnSync(["grep", "-rl", RULE, STATE_FOLDER, CONFIG_FOLDER, "../home/.token-optimizer"], { cwd: repo.root }).stdout}`,
    ).toBe("");

    undo(repo);
    expect(repo.read("../home/.claude/settings.json")).toBe(SETTINGS);
    expect(await work(repo, 218_000)).toHaveLength(4);
    const [, , , plainRequest, plainContext] = await work(repo, 368_000);
    expect(plainRequest.text).not.toContain(BRIEF);
    expect(plainContext.text).not.toContain(RULE);
  });

  test("where a new prompt sets off the compaction, that prompt is the current request", async () => {
    const repo = await optimize(CLAUDE_WINDOW);
    await play(repo, "claude", { main: [bash("true"), "Fixed."] }, reporting("claude", 218_000, 1, ARGS));
    const next = reporting("claude", 0, -1, ["--continue", "-p", "Now the docs."]);
    const { text } = (await play(repo, "claude", { main: [SUMMARY] }, next)).main[1];
    expect(text).toMatch(/Fix the build[^"]*The current request[^<]*<user_message>\\nNow the docs\./);
  });

  test("does not raise the point of a model with a short context", async () => {
    const repo = await optimize(CLAUDE_WINDOW);
    expect(await work(repo, 168_000, ["--model", "claude-sonnet-4-6"])).toHaveLength(5);
  });

  test("under a holdout, gives the window through the mod to the other conversations only", async () => {
    const repo = await optimize(CLAUDE_WINDOW, { flags: " --holdout 50" });
    expect(repo.read("../home/.claude/settings.json")).not.toContain("autoCompactWindow");
    const ids = Array.from({ length: 10 }, (_, digit) => `11111111-2222-4333-8444-55555555555${digit}`);
    const { holdout, gated } = Object.groupBy(ids, (id) => assignGroup(shortHash(id), { holdout_percent: 50 }));
    expect((await work(repo, 218_000, ["--session-id", gated[0]])).at(4).text).toContain(RULE);
    expect(await work(repo, 218_000, ["--session-id", holdout[0]])).toHaveLength(4);
  });

  test("a subagent obeys the window, and is not given the user's messages", async () => {
    const repo = await optimize(CLAUDE_WINDOW);
    const script = {
      main: DRIVERS.claude.delegation("general-purpose", "Look around.").map((call) => [call]),
      worker: [bash("true"), bash("sleep 0.5"), SUMMARY],
    };
    const { worker } = await play(repo, "claude", script, reporting("claude", 218_000, 1, ARGS, "worker"));
    expect(worker).toHaveLength(4);
    expect(worker[3].text).not.toContain(RULE);
  });

  test.skipIf(!HAS_TMUX)("leaves out a prompt that was rewound just before /compact", async () => {
    const repo = await optimize(CLAUDE_WINDOW);
    using client = await openClient(repo, "claude", { main: ["Answer one.", "Answer two.", "Answer three.", SUMMARY] });
    for (const [prompt, answer] of [
      [RULE, /one\./],
      ["Always add a test.", /two\./],
      ["Always use tabs.", /three\./],
    ]) {
      await client.submit(prompt);
      await client.see(answer);
    }
    await client.submit("/rewind");
    await client.see(/\(current\)/);
    client.press("Up");
    await Bun.sleep(300);
    client.press("Enter");
    await client.see(/Restore conversation/);
    client.press("Enter");
    await waitFor(() => !/three\.|Restore conversation/.test(client.read()), client.read);
    client.press("C-u");
    await client.submit("/compact");
    await client.see(/Compacted/);
    await client.submit("What is next?");
    const { text } = await waitFor(() => client.turns[4], client.read);
    expect(text).toContain(RULE);
    expect(text).not.toContain("Always use tabs.");
  });
});

describe("Codex", () => {
  const shell = (cmd) => [{ tool: "exec_command", input: { cmd } }];

  function work(repo, tokens, model) {
    const own = repo.has("../home/.codex/config.toml") ? repo.read("../home/.codex/config.toml") : "";
    const patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: fixed.txt\n+fixed\n*** End Patch\nEOF";
    const driver = {
      ...reporting("codex", tokens, 1, ["exec", "--model", model, RULE]),
      offline(scratch, url) {
        const offline = DRIVERS.codex.offline(scratch, url);
        repo.edit("../home/.codex/config.toml", (text) => `${own}\n${text}`);
        return offline;
      },
    };
    return play(repo, "codex", { main: [shell(patch), shell("exit 3"), SUMMARY] }, driver)
      .then(({ main }) => main)
      .finally(() => writeFileSync(`${repo.home}/.codex/config.toml`, own));
  }

  test("compacts a long model under its price step, and sends the user's message once, until that is undone", async () => {
    const repo = await optimize(CODEX_WINDOW);
    expect(await work(repo, 243_000, "gpt-6.2-sol")).toHaveLength(3);
    const { text } = (await work(repo, 246_000, "gpt-6.2-sol"))[3];
    expect(text).toContain(CARRIED);
    expect(text).toContain("latest first: `fixed.txt`");
    expect(text).toContain("failed: exit 3");
    expect(text.split(RULE)).toHaveLength(2);

    undo(repo);
    expect(await work(repo, 246_000, "gpt-6.2-sol")).toHaveLength(3);
  });
});
