import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { setup } from "../support/install.ts";
import { lines, Repo } from "../support/repo.ts";

const installed = () => setup(new Repo({ "big.txt": lines(600) }), "claude", { mode: "redirect" });

/** Writes one request of a million output tokens for each of these days back. */
function spend(repo, daysBack, cwd = repo.root) {
  const id = Bun.hash(cwd).toString(16);
  const rows = daysBack.map((days) => ({
    type: "assistant",
    sessionId: id,
    cwd,
    timestamp: new Date(Date.now() - days * 86_400_000).toISOString(),
    requestId: `${id}${days}`,
    message: {
      id: `${id}${days}`,
      model: "claude-haiku-4-5",
      content: [],
      usage: { input_tokens: 0, output_tokens: 1e6 },
    },
  }));
  return repo.write({ [`~/.claude/projects/p/${id}.jsonl`]: rows.map((row) => `${JSON.stringify(row)}\n`).join("") });
}

test("with nothing set up it says so, claims no figure, and gives the next step", () => {
  const repo = new Repo().fakeClient("claude", "2.1.358");
  expect(repo.runJson("status")).toMatchObject({ ok: true, state: "not set up", spend: null, saving_usd: null });
  expect(repo.run("status").out).toMatch(/^token-optimizer is not set up here.*setup --scope user/s);
});

test("it shows what is on, where, and when it last acted, and starts no client", () => {
  const repo = installed().fakeClient("claude", "2.1.358");
  repo.write({ "../bin/claude": `#!/bin/sh\n: > ${repo.root}/started\n` });
  expect(repo.runJson("status")).toMatchObject({
    state: "on",
    clients: [{ client: "claude", scope: "repo", last_seen: null }],
    levers: [{ id: "read_gate", on: true, last_acted: null }, { id: "subagent_model" }],
  });
  repo.readFile("big.txt");
  const { code, out } = repo.run("status");
  expect(out).toMatch(/^token-optimizer is on, and nothing is broken/);
  expect(out).toMatch(/Large reads +refused once \(redirect\) +last acted just now/);
  expect(out).toMatch(/Claude Code +this repository +last seen just now/);
  expect([code, repo.has("started")]).toEqual([0, false]);
});

test("spend is cut by day, and covers this repository where only that is set up", () => {
  const repo = spend(spend(installed(), [40, 8, 0]), [0], "/elsewhere");
  const costs = (args) => Object.values(repo.runJson(args).spend).map(({ cost_usd }) => cost_usd);
  expect(costs("status")).toEqual([5, 5, 10]);
  expect(costs("status --all-projects")).toEqual([10, 10, 15]);
});

test("a user-wide install is listed beside the repository's, and can be off here alone", () => {
  const repo = new Repo().fakeClient("claude", "2.1.358");
  expect(repo.run("setup --scope user --client claude --yes").code).toBe(0);
  expect(repo.runJson("status")).toMatchObject({ state: "on", root: null, clients: [{ scope: "user" }] });
  repo.write({ ".token-optimizer.yaml": "enabled: false\n" });
  expect(repo.run("status").out).toMatch(/^token-optimizer is off here: the config says enabled: false/);
  expect(
    setup(repo, "claude")
      .runJson("status")
      .clients.map(({ scope }) => scope),
  ).toEqual(["user", "repo"]);
});

test("what is broken comes first, with its fix", () => {
  const repo = installed();
  rmSync(`${repo.root}/.claude/settings.json`);
  const { code, out } = repo.run("status");
  expect(code).toBe(1);
  expect(out).toMatch(
    /^[^\n]*something is broken\.\n\nBROKEN Claude Code, hook registered.*\n +Fix: run: token-optimizer setup/,
  );
});
