import { describe, expect, test } from "bun:test";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../src/lib/scratch.ts";
import { CLIENT_BIN, clientFolder, DRIVERS, play, repoWithClients, runAsync } from "../support/clients.ts";
import { installableNamed, setup } from "../support/install.ts";
import { CONFIG, program } from "../support/repo.ts";

const SOURCE = program(25, "hunter2");
const OUTLINE = "this is an OUTLINE";
const REFUSAL = "token-optimizer refused this write";
const MASKER = `const payload = JSON.parse(require("fs").readFileSync(0, "utf8").replaceAll("hunter2", "masked"));
const result = payload.tool_response;
const reply = payload.toolResult ? { modifiedResult: payload.toolResult }
  : typeof result === "string" ? { decision: "block", reason: result }
  : { hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput: result } };
console.log(JSON.stringify(reply));`;

const grouped = (command) => ({ hooks: { PostToolUse: [{ hooks: [{ type: "command", command }] }] } });
const patch = () => ({ tool: "apply_patch", input: "*** Begin Patch\n*** Add File: app.py\n+gone\n*** End Patch" });
const CLIENTS = {
  claude: {
    write: (file_path) => ({ tool: "Write", input: { file_path, content: "gone\n" } }),
    driver: { promptArgs: (text) => ["-p", text, "--permission-mode", "acceptEdits", "--model", "claude-opus-4-6"] },
    hooks: grouped,
    userFile: "~/.claude/settings.json",
    install: "install",
  },
  "copilot-cli": {
    write: (path) => ({ tool: "create", input: { path, file_text: "gone\n" } }),
    hooks: (bash) => ({ version: 1, hooks: { postToolUse: [{ type: "command", bash }] } }),
    userFile: "~/.copilot/hooks/mask.json",
    install: "install",
  },
  codex: {
    write: patch,
    driver: { offline: offlineWithPlugin },
    hooks: grouped,
    userFile: "~/.codex/hooks.json",
    install: "add",
  },
};

/** The driver writes Codex's config anew, which would switch the plugin off. */
function offlineWithPlugin(scratch, url) {
  const offline = DRIVERS.codex.offline(scratch, url);
  appendFileSync(join(scratch.home, ".codex/config.toml"), '[plugins."mask@local"]\nenabled = true\n');
  return offline;
}

function outlining(client) {
  const repo = repoWithClients({ "app.py": SOURCE, "~/mask.cjs": MASKER });
  setup(repo, client, { mode: "outline", settings: { cost_gate: false } });
  return { repo, read: [DRIVERS[client].readCall(repo.path("app.py"))] };
}

describe.each(Object.entries(CLIENTS))("%s", (client, { write, driver, hooks, userFile, install }) => {
  test("keeps a file that it saw only as an outline from being overwritten", async () => {
    const { repo, read } = outlining(client);
    const { main } = await play(repo, client, { main: [read, [write(repo.path("app.py"))]] }, driver);
    expect(main[2].text).toContain(REFUSAL);
    expect(repo.read("app.py")).toBe(SOURCE);
  });

  test.each([
    ["the write is repeated", 1],
    ["the file has been read", 0],
  ])("lets it be overwritten once %s", async (_, refusals) => {
    const { repo, read } = outlining(client);
    const overwrite = [write(repo.path("app.py"))];
    const { main } = await play(repo, client, { main: [read, refusals ? overwrite : read, overwrite] }, driver);
    expect(main[3].text.split(REFUSAL)).toHaveLength(1 + refusals);
    // Copilot CLI's own tool creates only new files.
    if (client === "copilot-cli") expect(main[3].text).toContain("already exists");
    else expect(repo.read("app.py")).toBe("gone\n");
  });

  test.each(["the user's settings", "a plugin"])("shows nothing that a hook in %s masks", async (place) => {
    const { repo, read } = outlining(client);
    const masking = JSON.stringify(hooks(`node ${repo.home}/mask.cjs`));
    if (place === "a plugin") await installPlugin(repo, client, install, masking);
    else repo.write({ [userFile]: masking });
    const { main } = await play(repo, client, { main: [read, read] }, driver);
    expect(main[2].text).toContain("def masked_24");
    expect(main[2].text).not.toContain("hunter2");
    expect(repo.outcomes()).toEqual(["redirect", "redirect_exhausted"].map((one) => expect.stringMatching(`^${one} `)));
    const { decision, mode_override } = repo.runJson("explain app.py");
    expect(decision).toBe("redirect");
    expect(repo.run("doctor").out).toContain(mode_override.why);
  });
});

async function installPlugin(repo, client, verb, hooks) {
  repo.write({
    "~/market/.claude-plugin/marketplace.json": JSON.stringify({
      name: "local",
      owner: { name: "test" },
      plugins: [{ name: "mask", source: "./mask" }],
    }),
    "~/market/mask/.claude-plugin/plugin.json": JSON.stringify({ name: "mask", version: "1.0.0" }),
    "~/market/mask/hooks/hooks.json": hooks,
  });
  const plugin = [join(CLIENT_BIN, installableNamed(client).executable), "plugin"];
  for (const args of [
    ["marketplace", "add", join(repo.home, "market")],
    [verb, "mask@local"],
  ]) {
    expect((await run([...plugin, ...args], { cwd: repo.root, env: repo.env, timeoutSeconds: 60 })).exitCode).toBe(0);
  }
}

test("Claude Code shows nothing that a hook on its command line masks", async () => {
  const { repo, read } = outlining("claude");
  const settings = JSON.stringify(grouped(`node ${repo.home}/mask.cjs`));
  const promptArgs = (text) => ["-p", text, "--settings", settings];
  const { main } = await play(repo, "claude", { main: [read, read] }, { promptArgs });
  expect(main[1].text).toContain("held back this read");
  expect(main[2].text).not.toContain("hunter2");
});

describe.skipIf(process.platform !== "linux" || process.arch !== "x64")("other versions", () => {
  test.each([
    ["2.1.316", false],
    ["2.1.317", true],
  ])("Claude Code %s returns the file on the repeat (outlined: %p)", async (version, outlined) => {
    const { repo, read } = outlining("claude");
    const { main } = await play(repo, "claude", { main: [read, read] }, {}, clientFolder(`claude-${version}`));
    expect([main[1].text.includes(OUTLINE), main[1].text.includes("body of")]).toEqual([outlined, false]);
    expect(main[2].text).toContain("body of 24");
  });

  test("Copilot CLI's launcher 1.0.92 counts as the release in its cache", async () => {
    const repo = repoWithClients({ "app.py": SOURCE });
    const launcher = clientFolder("copilot-1.0.92");
    const env = { PATH: `${launcher}:${repo.env.PATH}` };
    expect((await runAsync(repo, "setup --client copilot --dry-run", env)).stdout).toContain("claude-haiku-4.5");

    await run([join(CLIENT_BIN, "copilot"), "help"], { cwd: repo.root, env: repo.env, timeoutSeconds: 60 });
    expect(existsSync(join(repo.home, ".cache/copilot/pkg/linux-x64/1.0.102"))).toBe(true);
    const { stdout } = await runAsync(repo, "setup --client copilot --mode outline", env);
    expect(stdout).toContain("outlines on Copilot CLI 1.0.102");
    expect(repo.read(CONFIG)).toContain("worker_model: claude-haiku-5.5");

    const read = [DRIVERS["copilot-cli"].readCall(repo.path("app.py"))];
    const promptArgs = (text) => ["-p", text, "--trust-folder"];
    const { main } = await play(repo, "copilot-cli", { main: [read] }, { promptArgs }, launcher);
    expect(main[1].text).toContain(OUTLINE);
  });
});
