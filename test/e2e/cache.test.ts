import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { claudeCache } from "../../src/clients/claude/cache.ts";
import { agentCall } from "../../src/clients/claude/hooks.ts";
import { sum } from "../../src/lib/statistics.ts";
import { play, repoWithClients } from "../support/clients.ts";
import { replaceBinary } from "../support/mod.ts";
import { BINARY } from "../support/repo.ts";
import { HAS_TMUX, openClient, waitFor } from "../support/tmux.ts";

const USER_CONFIG = "~/.config/token-optimizer/config.yaml";
const isPing = ({ text }) => text.includes("keeps the cache warm");

function setUp(config) {
  const repo = repoWithClients({ [USER_CONFIG]: config });
  expect(repo.run("setup --scope user --client claude --mode off").code).toBe(0);
  return repo;
}

async function findLifetimes(repo) {
  const { main, worker } = await play(repo, "claude", { main: [[agentCall("general-purpose", "Look.")]] });
  return [main[0], worker[0]].map(({ text }) => claudeCache.readRequest(JSON.parse(text)));
}

test.each([
  ["cache_ttl: 1h\n", ["1h", "5m"]],
  ["subagent_cache_ttl: 1h\n", ["5m", "1h"]],
  ["cache_ttl: 1h\nholdout_percent: 100\n", ["5m", "5m"]],
])("the requests ask for the lifetimes of %j", async (config, lifetimes) => {
  expect(await findLifetimes(setUp(config))).toEqual(lifetimes);
});

/** Stands between the mod and the binary, and makes each ping seem to have come 268 seconds earlier than it did. */
function hurryClock(repo) {
  replaceBinary(
    repo,
    `#!${process.execPath}
const payload = await Bun.stdin.json(), { facts } = payload;
if (facts?.state.cache) {
  facts.state.cache.expiresAt -= 268_000;
  facts.since -= 268_000 * (facts.pings + 1);
}
Bun.spawnSync([${JSON.stringify(BINARY)}, ...Bun.argv.slice(2)], { stdin: Buffer.from(JSON.stringify(payload)), stdout: "inherit" });`,
  );
}

test.skipIf(!HAS_TMUX)(
  "pings come before the cache lapses, stop at the bound, stay unseen and are billed once",
  async () => {
    const repo = setUp("keep_warm_pings: 2\nkeep_warm_returns: [40, 80, 95, 95, 95, 95]\n");
    hurryClock(repo);
    using client = await openClient(repo, "claude");
    await client.submit("First prompt");
    await waitFor(() => client.turns.length === 3, client.read);
    await Bun.sleep(5000);
    await client.submit("Second prompt");
    await waitFor(() => client.turns.length === 6, client.read);
    await Bun.sleep(1000);
    await client.submit("/exit");
    await client.see("Pane is dead");

    expect(client.turns.map(isPing)).toEqual([false, true, true, false, true, true]);
    const [transcript] = new Bun.Glob(".claude/projects/*/*.jsonl").scanSync({
      cwd: repo.home,
      dot: true,
      absolute: true,
    });
    expect(readFileSync(transcript, "utf8")).toContain('"cost-state"');
    expect(readFileSync(transcript, "utf8")).not.toContain("keeps the cache warm");
    const { usage: billed, causes } = repo.runJson("report");
    expect(billed.totals.cache_read_tokens).toBe(sum(client.turns.map(({ usage }) => usage.cached)));
    expect(causes.find(({ id }) => id === "other").parts.map(({ id }) => id)).toContain("ping");
  },
);
