/** With a stand-in for the client, which shows what a run is given. The real clients are in test/e2e. */
import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import manifest from "../../assets/benchmark/manifest.json";
import { Repo } from "../support/repo.ts";

const RESULTS = ".token-optimizer/benchmark.jsonl";
const item = { name: "port", description: "", max_score: 1, field: "PORT", expected: ["8080"] };
const SUITE = {
  "suite/manifest.json": JSON.stringify({
    arms: [{ id: "baseline" }, { id: "outline" }],
    runs_per_arm: 1,
    tasks: [{ id: "t", family: "mine" }],
  }),
  "suite/t/task.md": "--- Which port?",
  "suite/t/evidence/.hidden/app.yaml": "port: 8080",
  "suite/t/criteria.json": JSON.stringify({ type: "weighted_checklist", context: "", checklist: [item] }),
};
const OWN = "benchmark --manifest suite/manifest.json --yes";
const rowsOf = (repo) => Bun.JSONL.parse(repo.read(RESULTS));

function withClient(script, files = {}) {
  const repo = new Repo({ ...SUITE, ...files });
  writeFileSync(`${repo.bin}/claude`, `#!/bin/sh\n[ "$1" = --version ] && echo 2.1.358 && exit\n${script}\n`, {
    mode: 0o755,
  });
  repo.env.PATH += ":/usr/bin:/bin";
  return repo;
}

describe("the plan", () => {
  const repo = withClient("exit 9");
  const order = (flags) => repo.runJson(`benchmark --dry-run${flags}`).order.map((run) => Object.values(run).join(" "));

  test("has every task in five arms three times, in an order that the seed decides", () => {
    expect(new Set(order("")).size).toBe(12 * 5 * 3);
    expect(order(" --seed 1")).toEqual(order(""));
    expect(order(" --seed 2")).not.toEqual(order(""));
    expect(order(" --seed 2").sort()).toEqual(order("").sort());
    expect(order(" --suite Helm-GitOps,source-navigation --arms baseline --runs 1")).toHaveLength(4);
  });

  test.each([
    ["", "180 runs with your account"],
    [" --suite helm", "github-actions, helm-gitops"],
    [" --arms best", "--arms must be one of"],
    [" --max-usd 1,5", "an amount such as"],
    [" --runs 0", "from 1 to 100"],
  ])("with%s nothing runs", (flags, cause) => {
    expect(repo.run(`benchmark${flags}`)).toMatchObject({ code: 2, err: expect.stringContaining(cause) });
    expect(repo.has(RESULTS)).toBe(false);
  });
});

test("a workspace has the task and its evidence, never the criteria, and a figure that is not logged is unavailable", () => {
  const repo = withClient(
    `find . -type f ! -path './.git/*' | sort | xargs >> "$HOME/seen"; printf '%s' '{"type":"result","result":"PORT: 8080"}'`,
  );
  expect(repo.run(`${OWN} --cache-state cold`).code).toBe(0);
  const [bare, installed] = repo
    .read("../home/seen")
    .trim()
    .split("\n")
    .sort((a, b) => a.length - b.length);
  expect(bare).toBe("./evidence/.hidden/app.yaml ./task.md");
  expect(installed).toContain(".claude/settings.json");
  expect(installed).not.toContain("criteria");
  for (const row of rowsOf(repo)) {
    expect(Object.keys(row)).toEqual(manifest.record_fields);
    expect(row).toMatchObject({
      cache_state: "cold",
      evidence_score: 1,
      evidence_verdict: "pass",
      outcome: "completed",
    });
    expect([row.parent_input_tokens, row.worker_output_tokens, row.retries]).toEqual(Array(3).fill("unavailable"));
  }
  expect(manifest.record_fields).toHaveLength(31);
});

test("it resumes after a row that was cut short, with the manifest's own fields", () => {
  const fields = ["task_id", "arm", "run_index", "mood"];
  const repo = withClient("echo", {
    "suite/manifest.json": JSON.stringify({ ...JSON.parse(SUITE["suite/manifest.json"]), record_fields: fields }),
  });
  const first = '{"task_id":"t","arm":"baseline","run_index":1,"mood":"unavailable"}';
  expect(repo.write({ [RESULTS]: `${first}\n{"task_id":"t","ar` }).run(OWN).out).toContain("so 1 are left");
  expect(repo.read(RESULTS).split("\n").slice(2)).toEqual([first.replace("baseline", "outline"), ""]);
  expect(repo.runJson(OWN)).toMatchObject({ left: 0 });
});

test("it stops when the client cannot start, or when --max-usd cannot be kept", () => {
  const repo = withClient("echo Not logged in >&2; exit 1");
  expect(repo.runJson(`${OWN} --runs 5`)).toMatchObject({ made: 3, stopped: expect.stringContaining("Not logged in") });
  expect(repo.runJson(`${OWN} --runs 5 --dry-run`).left).toBe(10);
  expect(withClient("echo").runJson(`${OWN} --max-usd 5`)).toMatchObject({
    made: 1,
    stopped: expect.stringContaining("cannot be kept"),
  });
});

test.each([
  [{ "suite/manifest.json": '{"tasks": [{"id": "../t", "family": "f"}]}' }, "/tasks/0/id"],
  [{ "suite/manifest.json": '{"tasks": [{"id": "u", "family": "f"}]}' }, "u/task.md does not exist"],
  [{ "suite/manifest.json": '{"arms": ["best"], "tasks": [{"id": "t", "family": "f"}]}' }, "unknown arm best"],
  [{ "suite/t/criteria.json": "{,}" }, "t/criteria.json:1: not valid JSON"],
])("a bad suite is refused with its cause (%#)", (files, cause) => {
  expect(withClient("exit 9", files).run(OWN)).toMatchObject({ code: 1, err: expect.stringContaining(cause) });
});

test("evidence may be a link to an untracked file only with consent", () => {
  const repo = withClient("exit 9", { "suite/.env": "x" }).link("suite/t/evidence/link", "../../.env");
  const plan = (flags = "") => repo.run(`${OWN} --dry-run${flags}`, { env: { PATH: `${repo.bin}:/usr/bin:/bin` } });
  expect(plan()).toMatchObject({ code: 1, err: expect.stringContaining("outside version control") });
  expect(plan(" --allow-outside suite/.env").code).toBe(0);
  repo.git("add", "suite/.env");
  expect(plan().code).toBe(0);
  repo.link("out.jsonl", "../home");
  expect(plan(" --out out.jsonl/runs.jsonl").err).toContain("outside the repository");
});

test("a link cannot bring a private file or the criteria into a workspace, or carry the results away", () => {
  for (const target of ["../../../../home/secret", "../criteria.json"]) {
    const repo = withClient("exit 9", { "~/secret": "x" }).link("suite/t/evidence/link", target);
    expect(repo.run(OWN).err).toContain("which is not evidence");
  }
  const repo = withClient("exit 9", { "~/secret": "x" }).link(RESULTS, "../../home/secret");
  expect([repo.run(OWN).code, repo.read("../home/secret")]).toEqual([1, "x"]);
});
