import { expect, test } from "bun:test";
import { claudeCache } from "../../src/clients/claude/cache.ts";
import { spellAgentCall } from "../../src/clients/claude/hooks.ts";
import { TRIAL_VARIABLE } from "../../src/levers/cache-ttl/threads.ts";
import { DRIVERS, play, repoWithClients, runAsync } from "../support/clients.ts";
import { USER_CONFIG } from "../support/folders.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

function setUp(config) {
  const repo = repoWithClients({ [USER_CONFIG]: config });
  expect(repo.run("setup --scope user --client claude --mode off").code).toBe(0);
  return repo;
}

async function findLifetimes(repo) {
  const offline = (scratch, url) => {
    const { args, env } = DRIVERS.claude.offline(scratch, url);
    return { args, env: { ...env, [TRIAL_VARIABLE]: "1" } };
  };
  const { main, worker } = await play(
    repo,
    "claude",
    { main: [[spellAgentCall("general-purpose", "Look.")]] },
    { offline },
  );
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
