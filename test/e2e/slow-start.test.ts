/** The real Claude Code with a binary that starts slowly, as it does under a virus scanner. */
import { expect, test } from "bun:test";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copilot } from "../../src/clients/copilot/client.ts";
import { readVersion } from "../../src/clients/shared/detect.ts";
import { warmUpBinary } from "../../src/clients/shared/first-start.ts";
import { CLIENT_BIN, play, repoWithClients, runAsync, scratchOf } from "../support/clients.ts";
import { installMod, replaceBinary, scriptBinary } from "../support/mod.ts";
import { BINARY } from "../support/repo.ts";
import { openSdkClient } from "../support/sdk.ts";

function summarise({ text }) {
  const { tools, system, output_config } = JSON.parse(text);
  const isListed = tools.some(({ name, defer_loading }) => name === "Workflow" && !defer_loading);
  return `${isListed ? "listed" : "deferred"} ${system.at(-1).cache_control.ttl ?? "5m"} ${output_config.effort}`;
}

/** A binary with a lever of each kind. Files in the home make it `slow`, or `hang` on one kind of event. */
function scriptLevers(repo) {
  return scriptBinary(installMod(repo), ({ kind }) => {
    const has = (name) => Bun.file(`${process.env.HOME}/${name}`).size > 0;
    if (has("slow")) Bun.sleepSync(2000);
    if (has(`hang-${kind}`)) Bun.sleepSync(30_000);
    if (kind === "request") return [{ kind: "steer", effort: "low" }];
    return [
      { kind: "follow", events: ["request"] },
      { kind: "set_variables", values: { CLAUDE_CODE_PROMPT_CACHE_TTL: "1h" } },
      { kind: "defer_tools", tools: ["Workflow"] },
    ];
  });
}

/** Sends prompts until one is steered, which shows that the mod hears the binary again. */
async function askUntilSteered(client) {
  for (let tries = 0; tries < 10 && !summarise(client.turns.at(-1)).endsWith("low"); tries++) await client.ask("Again");
  return summarise(client.turns.at(-1));
}

test("a binary that needs seconds for every start loses no lever", async () => {
  const repo = repoWithClients({ "~/slow": "yes" });
  scriptLevers(repo);
  const { main } = await play(repo, "claude", { main: [] });
  expect(main.map(summarise)).toEqual(["deferred 1h low"]);
});

test("after a start that outlasts the wait, every lever that leaves the cached prefix alone comes back", async () => {
  const repo = repoWithClients({ "~/hang-open": "yes" });
  scriptLevers(repo);
  await using client = openSdkClient(repo, "sdk-ts");
  await client.ask("First");
  expect(client.turns.map(summarise)).toEqual(["listed 5m medium"]);
  rmSync(join(repo.home, "hang-open"));
  expect(await askUntilSteered(client)).toBe("listed 1h low");
});

test("a binary that hangs is tried ever more rarely, and steers again once it has recovered", async () => {
  const repo = repoWithClients({ "~/hang-request": "yes" });
  const events = scriptLevers(repo);
  await using client = openSdkClient(repo, "sdk-ts");
  for (const prompt of ["First", "Second", "Third", "Fourth"]) await client.ask(prompt);
  expect(client.turns.map(summarise)).toEqual(Array(4).fill("deferred 1h medium"));
  expect(events().map(({ facts }) => facts.prompt)).toEqual([undefined, "First", "Second"]);
  rmSync(join(repo.home, "hang-request"));
  expect(await askUntilSteered(client)).toBe("deferred 1h low");
});

test("optimize confirms the prefix when the trial's binary is slow", async () => {
  const repo = repoWithClients();
  // The trial puts our binary first on the client's PATH, so the delay is put in front of that.
  const slow = repo.write({ "slow/": "" }).path("slow");
  writeFileSync(join(slow, "token-optimizer"), `#!/bin/sh\nsleep 2\nexec "${BINARY}" "$@"\n`, { mode: 0o755 });
  const client = `#!/bin/sh\nPATH="${slow}:$PATH" exec "${CLIENT_BIN}/claude" "$@"\n`;
  writeFileSync(join(repo.bin, "claude"), client, { mode: 0o755 });
  const { stdout } = await runAsync(repo, "optimize --json --set deferred_tools_claude=[Workflow] --yes");
  expect(JSON.parse(stdout).trials).toMatchObject([{ lever: "prefix", result: "confirmed" }]);
});

test.each([
  ["a slow first start is absorbed", '[ -e "$0.seen" ] || { : >"$0.seen"; sleep 4; }', undefined],
  ["a start that stays slow is named", "sleep 4", expect.stringContaining("longer than a client waits")],
  ["a binary that does not start is named", "exit 126", expect.stringContaining("does not start")],
])("before a trial, %s", async (_name, script, problem) => {
  const repo = repoWithClients();
  replaceBinary(repo, `#!/bin/sh\n${script}\n`);
  expect(await warmUpBinary(scratchOf(repo), repo.env, 3000)).toEqual(problem);
});

test("Copilot's version is read without unpacking the client", () => {
  const repo = repoWithClients();
  // Our scratch home is gone by the time the test could look, so the launcher gets this one.
  const launcher = join(repo.bin, "copilot");
  writeFileSync(launcher, `#!/bin/sh\nHOME="${repo.root}/sub" exec "${CLIENT_BIN}/copilot" "$@"\n`, { mode: 0o755 });
  expect(readVersion(copilot, launcher, repo.env)).toBe("1.0.102");
  expect(readdirSync(repo.path("sub"))).toEqual([]);
});
