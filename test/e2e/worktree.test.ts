/** What `setup` and `doctor` say in a linked worktree, held to what the clients really do there. */
import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { listHookEntries } from "../../src/changes/hook-entries.ts";
import { codexDriver } from "../../src/clients/codex/driver.ts";
import { buildTrustKey, computeTrustHash } from "../../src/clients/codex/trust.ts";
import { DRIVERS, play, repoWithClients, withoutCostGate } from "../support/clients.ts";
import { setup } from "../support/install.ts";

function withWorktree() {
  const main = repoWithClients();
  commit(main);
  main.git("worktree", "add", "../linked");
  const linked = Object.assign(Object.create(main), { root: `${main.folder}/linked` });
  linked.path = (name) => `${linked.root}/${name}`;
  return { main, linked };
}

function commit(repo) {
  repo.git("add", "-A");
  repo.git("commit", "-m", "A change");
}

/** A driver for a Codex that trusts only this entry, in this checkout's hook file. */
function trusting({ root, home }, entry) {
  const offline = (scratch, url) => {
    const { env, args } = codexDriver.offline(scratch, url);
    const trust = `[hooks.state."${buildTrustKey(root, entry)}"]\ntrusted_hash = "${computeTrustHash(entry)}"\n`;
    appendFileSync(`${home}/.codex/config.toml`, trust);
    return { env, args: args.filter((arg) => !arg.includes("bypass-hook-trust")) };
  };
  return { ...codexDriver, offline };
}

async function expectHook(linked, client, runs, driver = DRIVERS[client]) {
  const { main } = await play(linked, client, { main: [[driver.readCall(linked.path("big.txt"))]] }, driver);
  expect(main[1].text.includes("token-optimizer held back")).toBe(runs);
  expect(linked.run(`setup --client ${client} --dry-run`).out.includes("NOT ACTIVE HERE")).toBe(!runs);
  const { code, out } = linked.run(`doctor --client ${client}`);
  expect(out).toMatch(runs ? /redirection active: +yes/ : /redirection active: +no \(see "worktree"\)/);
  expect(code).toBe(runs ? 0 : 1);
}

test.each(["claude", "copilot-cli"])(
  "%s runs the hook in a worktree once it has the setup's commit",
  async (client) => {
    const { main, linked } = withWorktree();
    setup(main, client, { mode: "redirect" });
    main.write({ "~/.copilot/config.json": JSON.stringify({ trustedFolders: [linked.root] }) });
    await expectHook(linked, client, false);
    commit(main);
    linked.git("merge", "main");
    await expectHook(linked, client, true);
  },
);

test.each(["main", "linked"])("Codex set up in the %s checkout runs the hook once both have it", async (first) => {
  const { main, linked } = withWorktree();
  const [here, there] = first === "main" ? [main, linked] : [linked, main];
  withoutCostGate(setup(here, "codex", { mode: "redirect" }));
  const [entry] = listHookEntries(await Bun.file(here.path(".codex/hooks.json")).json());
  const driver = trusting(main, entry);
  await expectHook(linked, "codex", false, driver);
  commit(here);
  there.git("merge", first);
  await expectHook(linked, "codex", true, driver);
});

test("Codex runs the worktree's own hook where the repository is bare", async () => {
  const repo = repoWithClients();
  commit(repo);
  repo.git("clone", "--bare", ".", "../bare.git");
  repo.git("-C", "../bare.git", "worktree", "add", "../linked");
  repo.root = `${repo.folder}/linked`;
  const [entry] = listHookEntries(
    withoutCostGate(setup(repo, "codex", { mode: "redirect" })).json(".codex/hooks.json"),
  );
  await expectHook(repo, "codex", true, trusting(repo, entry));
});
