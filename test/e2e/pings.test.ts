/** The pings that the real Claude Code sends, in a terminal and under an app. */

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { sum } from "../../src/lib/statistics.ts";
import { DRIVERS, repoWithClients } from "../support/clients.ts";
import { USER_CONFIG, USER_LOG } from "../support/folders.ts";
import { hurryClock } from "../support/mod.ts";
import { openSdkClient } from "../support/sdk.ts";
import { HAS_TMUX, openClient, waitFor } from "../support/tmux.ts";

const TWO_PINGS = "keep_warm_pings: 2\nkeep_warm_returns: [40, 80, 95, 95, 95, 95]\n";
const isPing = ({ text }) => text.includes("keeps the cache warm");
const listLogged = (repo) => repo.log(USER_LOG).filter(([, outcome]) => outcome === "ping");

function setUp(config, flags = "", seconds = 2) {
  const repo = repoWithClients({ [USER_CONFIG]: config });
  expect(repo.run(`setup --scope user --client claude --mode off ${flags}`.trim()).code).toBe(0);
  hurryClock(repo, seconds);
  return repo;
}

test.skipIf(!HAS_TMUX)(
  "pings come before the cache lapses, stop at the bound, stay unseen and are billed once",
  async () => {
    const repo = setUp(TWO_PINGS);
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
    // The client writes its totals after its last words on the screen.
    await waitFor(() => readFileSync(transcript, "utf8").includes('"cost-state"'), client.read);
    expect(readFileSync(transcript, "utf8")).not.toContain("keeps the cache warm");
    const { usage: billed, causes } = repo.runJson("report");
    expect(billed.totals.cache_read_tokens).toBe(sum(client.turns.map(({ usage }) => usage.cached)));
    expect(causes.find(({ id }) => id === "other").parts.map(({ id }) => id)).toContain("ping");
  },
);

test.skipIf(!HAS_TMUX)("a ping keeps the cache while a tool waits for approval, and the turn goes on", async () => {
  const repo = setUp("keep_warm_pings: 1\nkeep_warm_tool_returns: [90]\n");
  using client = await openClient(repo, "claude", { main: [[{ tool: "Bash", input: { command: "touch made" } }]] });
  await client.submit("First prompt");
  await waitFor(() => client.turns.length === 2, client.read);
  await client.see("Do you want to proceed?");
  client.press("Enter");
  await client.see("Done.");
  expect(client.turns.map(isPing)).toEqual([false, true, false]);
  expect(repo.has("made")).toBe(true);
});

test.each(["claude-desktop", "claude-vscode"])("a person in %s gets pings", async (entrypoint) => {
  const repo = setUp(TWO_PINGS);
  await using client = openSdkClient(repo, entrypoint);
  await client.ask("First prompt");
  await waitFor(() => listLogged(repo).length === 2);
  await client.ask("Second prompt");
  expect(client.turns.slice(0, 4).map(isPing)).toEqual([false, true, true, false]);
  expect(listLogged(repo)[0][2]).toBe("cache_kept");
});

test.each([
  ["a script", "sdk-ts", {}],
  ["a client that an app's agent started", "claude-desktop", { CLAUDE_CODE_CHILD_SESSION: "1" }],
])("%s gets none", async (_name, entrypoint, env) => {
  await using client = openSdkClient(setUp(TWO_PINGS), entrypoint, { env });
  await client.ask("First prompt");
  await Bun.sleep(5000);
  expect(client.turns).toHaveLength(1);
});

/** Each request's model, up to the first ping. */
async function listUntilPing(client) {
  const count = await waitFor(() => client.turns.findIndex(isPing) + 1);
  return client.turns.slice(0, count).map((turn) => `${isPing(turn) ? "ping" : "turn"} ${turn.model}`);
}

test.skipIf(!HAS_TMUX)("none is sent after /model, until the new model has a cache", async () => {
  using client = await openClient(setUp(TWO_PINGS, "", 8), "claude");
  await client.submit("First prompt");
  await client.see("Done.");
  await client.submit("/model sonnet");
  await client.see(/switch model/i);
  client.press("Enter");
  await Bun.sleep(10_000);
  await client.submit("Second prompt");
  expect(await listUntilPing(client)).toEqual([
    "turn claude-opus-5-6",
    "turn claude-sonnet-5-6",
    "ping claude-sonnet-5-6",
  ]);
});

test("none is sent after an app has changed the model", async () => {
  await using client = openSdkClient(setUp(TWO_PINGS, "", 4), "claude-desktop");
  await client.ask("First prompt");
  await client.setModel("sonnet");
  await Bun.sleep(7000);
  expect(client.turns.filter(isPing)).toEqual([]);
});

test("none is sent after a turn that was routed to another model", async () => {
  await using client = openSdkClient(setUp(TWO_PINGS, "--main-thread model"), "claude-desktop");
  await client.ask("Where is the config file read?");
  await Bun.sleep(5000);
  await client.ask("zorp the flimbles");
  expect(await listUntilPing(client)).toEqual([
    "turn claude-haiku-5-5",
    "turn claude-opus-5-6",
    "ping claude-opus-5-6",
  ]);
});

test("a ping has the effort of the request whose cache it reads", async () => {
  const repo = setUp(TWO_PINGS, "--main-thread effort");
  await using client = openSdkClient(repo, "claude-desktop", { args: ["--model", "claude-sonnet-4-6"] });
  await client.ask("Use only Sonnet/low; do not switch the current model.");
  await listUntilPing(client);
  expect(client.turns.slice(0, 2).map(({ text }) => JSON.parse(text).output_config.effort)).toEqual(["low", "low"]);
});

test("where input is counted only at a message's start, a ping's is unknown, and no other follows it", async () => {
  const repo = setUp(TWO_PINGS);
  const respond = async (...request) => {
    const response = DRIVERS.claude.respond(...request);
    const text = await response.text();
    return new Response(text.replace(/("message_delta".*"usage":).*/, '$1{"output_tokens":40}}'), response);
  };
  await using client = openSdkClient(repo, "claude-desktop", { driver: { respond } });
  await client.ask("First prompt");
  const [, , rule, details] = await waitFor(() => listLogged(repo)[0]);
  await Bun.sleep(4000);
  expect([rule, client.turns.length]).toEqual(["cache_unknown", 2]);
  expect(details).toMatch(/^model=claude-opus-5-6 context=\d+ output=40 /);
});
