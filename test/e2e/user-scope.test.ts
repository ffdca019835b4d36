/** The user-wide install and the marketplace's plugin, in the real clients. */

import { describe, expect, test } from "bun:test";
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listHookEntries } from "../../src/changes/hook-entries.ts";
import { buildTrustKey, computeTrustHash } from "../../src/clients/codex/trust.ts";
import { CONTENT, DRIVERS, play, repoWithClients } from "../support/clients.ts";
import { USER_CONFIG, USER_LOG } from "../support/folders.ts";
import { setup, userWide } from "../support/install.ts";
import { BINARY, INSTALLED_GLOBALLY } from "../support/repo.ts";

const REDIRECT = { mode: "redirect", settings: { cost_gate: false } };
const HELD = "token-optimizer held back";

/** What the model gets for a read of the big file, in a session that was started in `folder`. */
async function readBig(repo, client, folder = repo.root, driver = {}) {
  const script = { main: [[DRIVERS[client].readCall(join(folder, "big.txt"))]] };
  const { main } = await play(Object.assign(Object.create(repo), { root: folder }), client, script, driver);
  return main[1].text;
}

/** A Codex that has these lines in its config, and runs only the hooks that they trust. */
function codexWith(repo, text, isStrict = true) {
  return {
    offline(scratch, url) {
      const { env, args } = DRIVERS.codex.offline(scratch, url);
      appendFileSync(`${repo.home}/.codex/config.toml`, text);
      return { env, args: args.filter((arg) => !isStrict || !arg.includes("bypass-hook-trust")) };
    },
  };
}

function trustIn(folder) {
  const [entry] = listHookEntries(JSON.parse(readFileSync(`${folder}/.codex/hooks.json`, "utf8")));
  return `[hooks.state."${buildTrustKey(folder, entry)}"]\ntrusted_hash = "${computeTrustHash(entry)}"\n`;
}

describe.each(["claude", "copilot-cli", "codex"])("%s", (client) => {
  test("gates a subfolder and a worktree of an untouched repository", async () => {
    const repo = repoWithClients();
    repo.write({ "sub/big.txt": repo.read("big.txt") });
    for (const command of ["add -A", "commit -m files", "worktree add ../linked"]) repo.git(...command.split(" "));
    expect(repo.runJson(`setup --scope user --client ${client} --mode redirect`).mode).toBe("redirect");
    repo.edit(USER_CONFIG, (text) => `${text}cost_gate: false\n`);
    const driver = client === "codex" ? codexWith(repo, trustIn(repo.home)) : {};
    for (const folder of ["sub", "../linked"])
      expect(await readBig(repo, client, repo.path(folder), driver)).toContain(HELD);
    expect(repo.log(USER_LOG)).toHaveLength(2);
    expect(
      repo.git("status", "--porcelain", "--ignored") +
        repo.git("-C", "../linked", "status", "--porcelain", "--ignored"),
    ).toBe("");
    const { code, out } = repo.run("doctor");
    expect(out).toMatch(/redirection active: +yes/);
    expect(code).toBe(0);
  });

  test("decides once with both scopes, in the repository's log", async () => {
    const repo = setup(repoWithClients(), client, { ...REDIRECT, mode: "audit" });
    setup(userWide(repo), client, REDIRECT);
    rmSync(`${repo.bin}/token-optimizer`);
    const counter = `#!/bin/sh\ninput=$(cat)\ncase "$input" in *big.txt*) echo >> "$HOME/calls";; esac\nprintf %s "$input" | '${BINARY}' "$@"\n`;
    writeFileSync(`${repo.bin}/token-optimizer`, counter, { mode: 0o755 });
    // The wrapper hides the client's arguments from the hook.
    repo.write({ "~/.copilot/config.json": JSON.stringify({ trustedFolders: [repo.root] }) });
    const driver = client === "codex" ? codexWith(repo, trustIn(repo.home) + trustIn(repo.root)) : {};
    expect(await readBig(repo, client, repo.root, driver)).toContain(CONTENT);
    expect([repo.log().length, repo.log(USER_LOG).length]).toEqual([1, 0]);
    expect(repo.read("../home/calls")).toHaveLength(client === "claude" ? 1 : 2);
  });

  test("uses the user's log where it does not run the repository's hooks", async () => {
    const repo = setup(repoWithClients(), client, REDIRECT);
    setup(userWide(repo), client, REDIRECT);
    const drivers = {
      claude: () => ({ promptArgs: (prompt) => ["-p", prompt, "--setting-sources", "user"] }),
      "copilot-cli": () => ({ promptArgs: (prompt) => ["-p", prompt, "--no-auto-update"] }),
      codex: () => codexWith(repo, trustIn(repo.home)),
    };
    expect(await readBig(repo, client, repo.root, drivers[client]())).toContain(HELD);
    expect([repo.log().length, repo.log(USER_LOG).length]).toEqual([0, 1]);
  });

  test.skipIf(INSTALLED_GLOBALLY)("blocks nothing without the binary", async () => {
    const repo = repoWithClients();
    setup(userWide(repo), client, REDIRECT);
    rmSync(`${repo.bin}/token-optimizer`);
    expect(await readBig(repo, client)).toContain(CONTENT);
  });

  test.skipIf(INSTALLED_GLOBALLY)(
    "installs the marketplace's plugin, which audits with the binary and is inert without",
    async () => {
      const repo = repoWithClients({ "~/.codex/": "" });
      const market = repo.path("../market");
      for (const name of [".claude-plugin", "assets/plugin"])
        cpSync(join(import.meta.dir, "../..", name), join(market, name), { recursive: true });
      const program = client.replace("-cli", "");
      for (const args of [
        ["marketplace", "add", market],
        [client === "codex" ? "add" : "install", "token-optimizer@token-optimizer"],
      ]) {
        const { exitCode, stderr } = Bun.spawnSync([program, "plugin", ...args], {
          cwd: repo.root,
          env: { ...repo.env, COPILOT_OFFLINE: "true" },
        });
        expect(exitCode, `${stderr}`).toBe(0);
      }
      const driver = client === "codex" ? codexWith(repo, repo.read("../home/.codex/config.toml"), false) : {};
      expect(await readBig(repo, client, repo.root, driver)).toContain(CONTENT);
      expect(repo.log(USER_LOG).map((line) => line[3])).toEqual([expect.stringContaining(`client=${client} `)]);
      rmSync(`${repo.bin}/token-optimizer`);
      const text = await readBig(repo, client, repo.root, driver);
      expect(text).toContain(CONTENT);
      expect(text).not.toContain("docs/installing.md");
    },
  );
});

test("disableAllHooks blocks nothing, and doctor names it", async () => {
  const repo = repoWithClients({ "~/.claude/settings.json": '{"disableAllHooks":true}' });
  setup(userWide(repo), "claude", REDIRECT);
  expect(await readBig(repo, "claude")).toContain(CONTENT);
  expect(repo.run("doctor").out).toContain("no: disableAllHooks");
});

test("Claude Code loads the plugin, and reads are outlined beside it", async () => {
  const part = (index) => `# Part ${index}\n${"A line of the part, to give it bulk.\n".repeat(60)}`;
  const repo = repoWithClients({ "big.md": `${[1, 2, 3, 4, 5, 6, 7, 8].map(part).join("")}${CONTENT}\n` });
  setup(userWide(repo), "claude", { ...REDIRECT, mode: "outline" });
  const { main } = await play(repo, "claude", { main: [[DRIVERS.claude.readCall(repo.path("big.md"))]] });
  expect(main[1].text).not.toContain(CONTENT);
  expect(repo.log(USER_LOG).map(([, outcome]) => outcome)).toEqual(["outline"]);
  expect(`${Bun.spawnSync(["claude", "plugin", "list"], { cwd: repo.root, env: repo.env }).stdout}`).toContain(
    "token-optimizer-mod",
  );
});
