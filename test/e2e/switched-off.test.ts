/** Where we are switched off or missing, or the provider may refuse a lever, Claude Code behaves as it does without us. */

import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { claudeCompaction } from "../../src/clients/claude/compaction.ts";
import { TRIAL_VARIABLE } from "../../src/levers/cache-ttl/threads.ts";
import { DRIVERS, play, repoWithClients } from "../support/clients.ts";
import { USER_CONFIG } from "../support/folders.ts";

const driver = DRIVERS.claude;
const UNCHANGED = { isCompacted: false, cachesAnHour: false };

const offlineWith = (env) => (scratch, url) => {
  const offline = driver.offline(scratch, url);
  return { ...offline, env: { ...offline.env, ...env } };
};

function setUp(config = "") {
  const repo = repoWithClients({
    [USER_CONFIG]: `context_window_claude: 250000\ncache_ttl: 1h\n${config}`,
  });
  expect(repo.run("setup --scope user --client claude --mode off").code).toBe(0);
  return repo;
}

/** The second read is answered with a context of 250,000 tokens. A gateway refuses every request for the hour. */
async function converse(repo, { env = {}, args = [], isGateway = false } = {}) {
  let turns = 0;
  const read = [driver.readCall(repo.path("big.txt"))];
  const { main } = await play(
    repo,
    "claude",
    { main: [read, read] },
    {
      promptArgs: (prompt) => [...driver.promptArgs(prompt), ...args],
      offline: offlineWith({ ...(!isGateway && { [TRIAL_VARIABLE]: "1" }), ...env }),
      respond(request, answer, name) {
        if (isGateway && JSON.stringify(request.body).includes('"ttl":"1h"')) return Response.json({}, { status: 400 });
        const usage = answer && ++turns === 2 ? { input: 250_000, cached: 0, output: 40 } : request.usage;
        return driver.respond({ ...request, usage }, answer, name);
      },
    },
  );
  return { isCompacted: main.length > 3, cachesAnHour: main[0].text.includes('"ttl":"1h"') };
}

test("both levers work, and stop with the variable, in a repository that opts out, and without the binary", async () => {
  const repo = setUp();
  expect(await converse(repo)).toEqual({ isCompacted: true, cachesAnHour: true });
  expect(await converse(repo, { env: { TOKEN_OPTIMIZER_MODE: "off" } })).toEqual(UNCHANGED);
  expect(await converse(repo.write({ ".token-optimizer.yaml": "enabled: false\n" }))).toEqual(UNCHANGED);
  rmSync(repo.path(".token-optimizer.yaml"));
  rmSync(join(repo.bin, "token-optimizer"));
  expect(await converse(repo)).toEqual(UNCHANGED);
});

test("a gateway that comes into use later is not asked for the hour", async () => {
  expect(await converse(setUp(), { isGateway: true })).toEqual({ isCompacted: true, cachesAnHour: false });
});

test("a model with [1m] keeps its long context, unless the user agreed to the window", async () => {
  const args = ["--model", "claude-sonnet-4-6[1m]"];
  expect((await converse(setUp(), { args })).isCompacted).toBe(false);
  expect((await converse(setUp('overruled_windows: ["[1m]"]\n'), { args })).isCompacted).toBe(true);
});

test("a client that a conversation starts does not keep that conversation's variables", async () => {
  const repo = setUp();
  const names = ["CLAUDE_CODE_PROMPT_CACHE_TTL", "CLAUDE_CODE_AUTO_COMPACT_WINDOW", "TOKEN_OPTIMIZER_VARIABLES"];
  const command = `printenv ${names.join(" ")} > inherited`;
  await play(
    repo,
    "claude",
    { main: [[{ tool: "Bash", input: { command } }]] },
    {
      promptArgs: (prompt) => [...driver.promptArgs(prompt), "--allowedTools", "Bash"],
      offline: offlineWith({ [TRIAL_VARIABLE]: "1" }),
    },
  );
  const values = repo.read("inherited").split("\n");
  const env = Object.fromEntries(names.map((name, index) => [name, values[index]]));
  expect(values.slice(0, 2)).toEqual(["1h", "250000"]);

  expect(await converse(repo, { env, isGateway: true })).toEqual({ isCompacted: true, cachesAnHour: false });
  expect(await converse(repo, { env: { ...env, TOKEN_OPTIMIZER_MODE: "off" } })).toEqual(UNCHANGED);
  expect(claudeCompaction.listOverrides(undefined, { ...repo.env, ...env })).toEqual([]);
});
