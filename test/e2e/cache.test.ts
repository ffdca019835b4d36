import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { claudeCache } from "../../src/clients/claude/cache.ts";
import { agentCall } from "../../src/clients/claude/hooks.ts";
import { sum } from "../../src/lib/statistics.ts";
import { play, repoWithClients, runAsync } from "../support/clients.ts";
import { replaceBinary } from "../support/mod.ts";
import { BINARY } from "../support/repo.ts";
import { HAS_TMUX, openClient, waitFor } from "../support/tmux.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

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
  ["subagent_cache_ttl: 1h\n", ["5m", "1h"]],
  ["cache_ttl: 1h\nholdout_percent: 100\n", ["5m", "5m"]],
])("the requests ask for the lifetimes of %j", async (config, lifetimes) => {
  expect(await findLifetimes(setUp(config))).toEqual(lifetimes);
});

test("optimize sets the cheaper lifetime, and --undo takes it back", async () => {
  const repo = repoWithClients();
  for (let day = 1; day <= 8; day++) {
    const rows = [0, 50, 100, 150].map((minute) =>
      answer(`${day}-${minute}`, usage(0, 100_000), {
        timestamp: new Date(Date.now() - day * 86_400_000 + minute * 60_000).toISOString(),
      }),
    );
    claudeLog(repo, `day-${day}`, rows);
  }
  expect((await runAsync(repo, "optimize --only cache_ttl --yes")).stdout).toContain("asked for a cache of an hour");
  expect(await findLifetimes(repo)).toEqual(["1h", "5m"]);
  await runAsync(repo, "optimize --undo --yes");
  expect(await findLifetimes(repo)).toEqual(["5m", "5m"]);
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
    await client.see("Resume this session with");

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

test.skipIf(!HAS_TMUX)("a ping keeps the cache while a tool waits for approval, and the turn goes on", async () => {
  const repo = setUp("keep_warm_pings: 1\nkeep_warm_tool_returns: [90]\n");
  hurryClock(repo);
  using client = await openClient(repo, "claude", { main: [[{ tool: "Bash", input: { command: "touch made" } }]] });
  await client.submit("First prompt");
  await waitFor(() => client.turns.length === 2, client.read);
  await client.see("Do you want to proceed?");
  client.press("Enter");
  await client.see("Done.");
  expect(client.turns.map(isPing)).toEqual([false, true, false]);
  expect(repo.has("made")).toBe(true);
});
