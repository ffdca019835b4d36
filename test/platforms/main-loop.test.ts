/** A user's way from the first report to the undo, with the real Claude Code. Every system runs this same file. */
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { claudeDriver } from "../../src/clients/claude/driver.ts";
import { Account } from "../support/account.ts";
import { program } from "../support/repo.ts";
import { withLongConversations } from "../support/transcripts.ts";

const SETTINGS = "~/.claude/settings.json";
const OWN_SETTINGS = '{\r\n  "theme": "dark"\r\n}\r\n';

const account = new Account({ [SETTINGS]: OWN_SETTINGS, "app.py": program(25) });
const read = [claudeDriver.readCall(account.path("app.py"))];

/** After the second read, the model reports a context of 250,000 tokens. A compaction adds requests. */
async function observeClient() {
  let count = 0;
  const meter = ({ usage }) => (++count === 2 ? { ...usage, input: 250_000 } : usage);
  const turns = await account.converse({ main: [read, read], meter }, ["--no-session-persistence"]);
  const hasWorkflow = JSON.parse(turns[0].text).tools.some(({ name }) => name === "Workflow");
  return { compacts: turns.length > 3, defers: !hasWorkflow };
}

test("report counts what the client was billed in this repository", async () => {
  const turns = await account.converse({ main: [read] });
  const billed = turns.reduce((sum, { usage }) => sum + usage.input + usage.output, 0);
  expect(await account.run("report")).toMatch(new RegExp(`^Requests +2 +${billed.toLocaleString("en")} tokens`, "m"));
});

test("forecast finds that long conversations should be compacted earlier", async () => {
  withLongConversations(account);
  const { plan } = await account.runJson("forecast");
  expect(plan).toMatchObject({ verdict: "pays", levers: ["context_window"] });
});

test("optimize tries its changes, and the client then follows them", async () => {
  expect(await observeClient()).toEqual({ compacts: false, defers: false });
  const { trials } = await account.runJson("optimize --yes --set deferred_tools_claude=[Workflow]");
  expect(trials).toContainEqual(expect.objectContaining({ lever: "context_window", result: "confirmed" }));
  expect(trials).toContainEqual(expect.objectContaining({ lever: "prefix", result: "confirmed" }));
  expect(await observeClient()).toEqual({ compacts: true, defers: true });
});

test("status and doctor find nothing wrong", async () => {
  expect(await account.run("status")).toStartWith("token-optimizer is on, and nothing is broken.");
  expect(await account.run("doctor")).not.toContain("WARNING");
});

test("optimize --undo gives the user's files and the client's behaviour back", async () => {
  await account.run("optimize --undo");
  expect(account.read(SETTINGS)).toBe(OWN_SETTINGS);
  expect(["~/.token-optimizer", "~/.claude/skills"].filter(account.has)).toEqual([]);
  expect(await observeClient()).toEqual({ compacts: false, defers: false });
});

test("the read gate passes its probe, holds a read back once, and is removed without a trace", async () => {
  const { notes } = await account.runJson("setup --client claude --mode redirect --yes");
  expect(notes.join("\n")).toContain("Claude Code: mode redirect");
  const [, afterFirst, afterSecond] = await account.converse({ main: [read, read] });
  expect(afterFirst.text).toContain("token-optimizer held back this read");
  expect(afterFirst.text).not.toContain("body of 24");
  expect(afterSecond.text).toContain("body of 24");

  expect((await account.runJson("remove --purge")).preserved).toEqual([]);
  expect(readdirSync(account.root).sort()).toEqual([".git", "app.py"]);
});

test("the embedded grammars and tokenizers load", async () => {
  expect(await account.run("outline app.py")).toContain("L481-498 def step_24(order)");
  expect(await account.runJson("count app.py --model gpt-6.2-sol")).toMatchObject([{ tokens: 5250 }]);
});
