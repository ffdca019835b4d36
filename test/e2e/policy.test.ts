/** A team's whole loop: merge, write a policy, install it, see the real clients obey it, and merge again. */

import { expect, test } from "bun:test";
import { DRIVERS, keepUserConfig, play, repoWithClients } from "../support/clients.ts";
import { startCollector } from "../support/collector.ts";
import { USER_CONFIG } from "../support/folders.ts";
import { CAN_MANAGE } from "../support/managed.ts";
import { installMod, scriptBinary } from "../support/mod.ts";
import { Repo } from "../support/repo.ts";
import { exportAll, installPolicy, runJson, withClaudeHistory, withCodexHistory } from "../support/team.ts";

const LOCKED = '{\n\t"allowManagedHooksOnly": true,\n\t"strictKnownMarketplaces": []\n}\n';
const LOCKED_CODEX = { "codex/requirements.toml": "allow_managed_hooks_only = true\n" };
const CARRY_OVER = "token-optimizer: carried over";

/** The context reaches `size` tokens at the second request, and two dozen more requests follow. */
async function converse(repo, id, { machine, size, driver = keepUserConfig(DRIVERS[id]) } = {}) {
  let turns = 0;
  const read = [driver.readCall(repo.path("small.txt"))];
  // Codex keeps the user's words by itself, so it needs something else to be carried over.
  const failing = id === "codex" ? [{ tool: "exec_command", input: { cmd: "test -f missing.txt || exit 3" } }] : read;
  const change = {
    ...driver,
    promptArgs: (prompt) => (id === "claude" ? ["-p", prompt] : [...driver.promptArgs(prompt), "--model=gpt-6.2-sol"]),
    respond(request, answer, name) {
      // A client writes its transcript a moment late, which a real summary always outlasts.
      if (turns === 2) Bun.sleepSync(300);
      const input = answer && size && [size - 20_000, size, size][turns++];
      const usage = input ? { input, cached: turns > 1 ? size - 20_000 : 0, output: 40 } : request.usage;
      return driver.respond({ ...request, usage }, answer, name);
    },
  };
  const script = size ? [read, failing, "<summary>So far, so good.</summary>", ...Array(24).fill(read)] : [];
  const texts = (await play(repo, id, { main: script }, change, machine)).main.map(({ text }) => text);
  return {
    isCompacted: texts.some((text) => /CONTEXT CHECKPOINT|<summary> block/.test(text)),
    carryOvers: Math.max(...texts.map((text) => text.split(CARRY_OVER).length - 1)),
    cachesAnHour: texts[0].includes('"ttl":"1h"'),
    defers: JSON.parse(texts[0]).tools?.some((tool) => tool.name === "Workflow" && !tool.defer_loading) === false,
  };
}

const createHome = () => repoWithClients({ "small.txt": "a line\n" });

test.if(CAN_MANAGE).each([
  ["on open machines", false],
  ["where only managed hooks run", true],
])(
  "a policy from several homes and telemetry is obeyed %s, and the next report shows its saving",
  async (_, isLocked) => {
    const lead = new Repo({ "exports/": "", "managed-settings.json": isLocked ? LOCKED : "{}\n" });
    const people = {
      ana: withClaudeHistory(createHome(), { pause: 10 }),
      ben: withClaudeHistory(createHome(), { pause: 6, requests: 170, start: 20_000, growth: 2000 }),
      cat: withCodexHistory(createHome()),
    };
    const { ana, ben, cat } = people;
    for (const [name, repo] of Object.entries(people))
      repo.write({ "~/.gitconfig": `[user]\nemail = ${name}@example.com\n` });
    // The exports of a locked-down team come from machines on which nobody could apply a lever.
    if (isLocked)
      for (const repo of [ana, ben])
        installPolicy(repo, lead.path("none"), { "claude-code/managed-settings.json": LOCKED });

    using collector = startCollector(lead.path("exports/telemetry"));
    const reporting = collector.sendFrom("claude", DRIVERS.claude, "ben@example.com");
    const before = await converse(ben, "claude", { size: 230_000, driver: reporting });
    expect(before).toEqual({ isCompacted: false, carryOvers: 0, cachesAnHour: false, defers: false });
    exportAll(lead, people);
    expect(runJson(lead, "report --merge exports").statement.savings.levers).toEqual([]);

    const { levers } = runJson(lead, "policy --out out --merge exports --into managed-settings.json");
    const delivered = levers.map(({ lever, client, delivery }) => `${lever} ${client} ${delivery}`);
    // Ben has used the scripted provider, which is not known to take the hour, so only the plugin may ask for it.
    expect(delivered).toEqual([
      "prefix claude plugin",
      "context_window claude enforced",
      "cache_ttl claude plugin",
      "context_window codex default",
    ]);

    const install = (repo) => installPolicy(repo, lead.path("out"), isLocked ? LOCKED_CODEX : {});
    const obeyed = { isCompacted: true, carryOvers: 1, cachesAnHour: false, defers: true };
    expect(await converse(ben, "claude", { machine: install(ben), size: 230_000, driver: reporting })).toEqual(obeyed);
    expect(await converse(cat, "codex", { machine: install(cat), size: 260_000 })).toMatchObject({
      isCompacted: true,
      carryOvers: 1,
    });
    const vouching = {
      ...DRIVERS.claude,
      offline(scratch, url) {
        ana.write({ [USER_CONFIG]: `cache_hour_providers: ["${new URL(url).host}"]\n` });
        return DRIVERS.claude.offline(scratch, url);
      },
    };
    expect(await converse(ana, "claude", { machine: install(ana), driver: vouching })).toMatchObject({
      cachesAnHour: true,
      defers: true,
    });

    expect(runJson(ben, "status")).toMatchObject({ ok: true, state: "on" });
    expect(runJson(cat, "doctor").ok).toBe(true);
    exportAll(lead, people);
    const { savings } = runJson(lead, "report --merge exports").statement;
    const windows = savings.levers.filter(({ lever }) => lever === "context_window");
    expect(windows.map(({ client, by_policy }) => [client, by_policy > 0]).sort()).toEqual([
      ["claude", true],
      ["codex", true],
    ]);
    for (const { realised_usd } of windows) expect(realised_usd).toBeGreaterThan(0);
    expect(savings.realised_usd).toBeGreaterThan(0);
  },
);

test.if(CAN_MANAGE)(
  "settings need no binary, one mod runs, and optimize applies what a locked-down policy allows",
  async () => {
    const lead = new Repo({ "exports/": "", "managed-settings.json": LOCKED });
    exportAll(lead, { ana: withClaudeHistory(createHome(), { pause: 10 }) });
    runJson(lead, "policy --out locked --merge exports --into managed-settings.json");
    runJson(lead, "policy --out open --merge exports");

    // The stand-in for the binary answers nothing, and the person has a copy of the mod too.
    const bare = installMod(createHome());
    const listEvents = scriptBinary(bare, () => []);
    expect((await converse(bare, "claude", { machine: installPolicy(bare, lead.path("open")) })).cachesAnHour).toBe(
      true,
    );
    expect(listEvents().filter(({ facts }) => facts?.kind === "open")).toHaveLength(1);

    const repo = createHome();
    const machine = installPolicy(repo, lead.path("locked"));
    const { trials } = runJson(repo, "optimize --set subagent_cache_ttl=5m --set deferred_tools_claude=[Write] --yes");
    expect(trials.find(({ lever }) => lever === "cache_ttl").result).toBe("confirmed");
    const { main } = await play(repo, "claude", { main: [] }, {}, machine);
    expect(JSON.parse(main[0].text).tools.filter((tool) => tool.name === "Write" && !tool.defer_loading)).toEqual([]);
    expect(runJson(repo, "doctor").ok).toBe(true);
  },
);

test.if(CAN_MANAGE)("a holdout's conversations are left as they were", async () => {
  const lead = new Repo({ "exports/": "" });
  exportAll(lead, { ben: withClaudeHistory(createHome(), { pause: 6, requests: 170, start: 20_000, growth: 2000 }) });
  const observe = async (percent) => {
    runJson(lead, `policy --out out --merge exports --holdout ${percent}`);
    const repo = createHome();
    const { isCompacted, defers } = await converse(repo, "claude", {
      machine: installPolicy(repo, lead.path("out")),
      size: 230_000,
    });
    return [isCompacted, defers];
  };
  expect(await observe(100)).toEqual([false, false]);
  expect(await observe(0)).toEqual([true, true]);
});

test.if(CAN_MANAGE)("a person on Codex who has the hook too gets the carry-over once", async () => {
  const lead = new Repo({ "exports/": "" });
  const cat = withCodexHistory(createHome());
  exportAll(lead, { cat });
  runJson(lead, "policy --out out --merge exports");
  runJson(cat, "optimize --only context_window --yes");
  expect(cat.read("../home/.codex/hooks.json")).toContain("SessionStart");
  const machine = installPolicy(cat, lead.path("out"));
  expect(await converse(cat, "codex", { machine, size: 260_000 })).toMatchObject({ isCompacted: true, carryOvers: 1 });
});
