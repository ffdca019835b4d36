/** The readers and the benchmark, on logs that the real clients wrote. */
import { describe, expect, test } from "bun:test";
import manifest from "../../assets/benchmark/manifest.json";
import { startModel } from "../../src/clients/shared/session.ts";
import { sum } from "../../src/lib/statistics.ts";
import { callIn, DRIVERS, play, repoWithClients, runAsync, scratchOf } from "../support/clients.ts";
import { setup } from "../support/install.ts";
import { program } from "../support/repo.ts";

const FILES = Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.py`, program(25, name)]));
const RESULTS = ".token-optimizer/benchmark.jsonl";
const CLIENTS = [
  ["claude", "Read", "Agent", "claude-haiku-5-5", (prompt) => ["-p", prompt]],
  ["copilot-cli", "view", "task", "claude-haiku-5-5", undefined],
  ["codex", "exec_command", "spawn_agent", "gpt-6-luna", (prompt) => ["exec", "--model", "gpt-6.2-sol", prompt]],
];

describe.each(CLIENTS)("%s", (client, rangedTool, workerTool, cheap, promptArgs) => {
  const driver = DRIVERS[client];
  const logging = promptArgs ? { promptArgs } : {};
  const readOf = (repo, name) => [driver.readCall(repo.path(name))];

  test.each(["redirect", "outline"])("report has the model's own figures, and what followed each %s", async (mode) => {
    const repo = setup(repoWithClients(FILES), client, { mode, settings: { cost_gate: false } });
    const next = (name, tool) => [callIn(repo.runJson(`explain ${name}`).reason, tool)];
    const waits = driver
      .delegation("", "")
      .slice(1)
      .map((call) => [call]);
    const script = {
      main: [
        readOf(repo, "a.py"),
        next("a.py", rangedTool),
        readOf(repo, "b.py"),
        next("b.py", workerTool),
        ...waits,
        readOf(repo, "c.py"),
        readOf(repo, "c.py"),
      ],
      worker: [readOf(repo, "b.py"), "The worker's answer."],
    };
    const { main, worker } = await play(repo, client, script, logging);

    const { usage, held_back: held, net_saving: saving } = repo.runJson("report");
    const sent = (turns) => ({
      requests: turns.length,
      fresh: sum(turns.map((turn) => turn.usage.input - turn.usage.cached)),
      cached: sum(turns.map((turn) => turn.usage.cached)),
      output: sum(turns.map((turn) => turn.usage.output)),
    });
    const read = (row) => ({
      requests: row.requests,
      fresh: row.input_tokens + row.cache_write_tokens,
      cached: row.cache_read_tokens,
      output: row.output_tokens,
    });
    expect(usage.by_actor.map(read)).toEqual([sent(main), sent(worker)]);
    expect(usage.skipped).toMatchObject({ broken_rows: 0, unknown_rows: 0 });
    expect(usage.worker_models).toMatchObject([{ agent: "platform-bulk-reader", model: cheap, mismatch: false }]);
    expect(held.reads.map(({ followed_by }) => followed_by)).toEqual([["ranged_read"], ["delegation"], ["repeat"]]);
    expect(saving).toMatchObject({ basis: "estimated", reads: 3 });
    expect(held.reads[2].net_saving_usd).toBeLessThan(0);
    expect(repo.runJson("status").saving_usd).toBe(saving.usd);
    expect(repo.runJson("forecast").files.map(({ path }) => path)).toEqual([repo.path("c.py")]);
  });

  test("benchmark --scripted runs the arms, with the gate at work, and yields no savings figure", () => {
    const repo = repoWithClients();
    const arms = "--arms baseline,delegated,outline";
    expect(
      repo.run(`benchmark --client ${client} --scripted --suite source-navigation ${arms} --runs 1 --cache-state cold`)
        .code,
    ).toBe(0);
    const rows = Object.fromEntries(Bun.JSONL.parse(repo.read(RESULTS)).map((row) => [row.arm, row]));
    const fresh = (row, actor) => row[`${actor}_input_tokens`] + row[`${actor}_cache_write_tokens`];
    for (const row of Object.values(rows)) {
      expect(Object.keys(row)).toEqual(manifest.record_fields);
      expect(row).toMatchObject({ model_verification_source: "scripted", outcome: "completed", evidence_score: 0 });
    }
    expect(rows.delegated).toMatchObject({
      delegation_count: 1,
      worker_model_resolved: expect.stringMatching(/haiku|luna/),
    });
    expect([fresh(rows.baseline, "worker"), fresh(rows.delegated, "worker") > 0]).toEqual([0, true]);
    expect(fresh(rows.outline, "parent")).toBeLessThan(fresh(rows.baseline, "parent") - 1000);
    expect(repo.runJson("report").benchmark.groups[0].arms.map(({ reduction }) => reduction)).toEqual([
      null,
      null,
      null,
    ]);
  });

  test("benchmark uses the user's own account, scores the answer, stops at --max-usd and resumes", async () => {
    const repo = repoWithClients();
    const answer = "PROBED_PORT: 1\nSERVED_PORT: 2";
    const criteria = await Bun.file(
      `${import.meta.dir}/../../assets/benchmark/control-small-probe/criteria.json`,
    ).json();
    const right = criteria.checklist.map(({ field, expected }) => `${field}: ${expected}`).join("\n");
    const model = startModel(
      { ...driver, threadOf: (request) => driver.threadOf(request, undefined) },
      { main: [right, answer], worker: [] },
    );
    const { env } = driver.offline(scratchOf(repo), model.url);
    const command = `benchmark --client ${client} --suite small-task-control --arms baseline --runs 2 --yes --json${client === "codex" ? " --model gpt-6.2-sol" : ""}`;
    const stopped = await runAsync(repo, `${command} --max-usd 0.001`, env);
    const resumed = await runAsync(repo, command, env);
    model.stop();

    expect([stopped.exitCode, JSON.parse(stopped.stdout)]).toMatchObject([1, { made: 1, left: 1, scripted: true }]);
    expect([resumed.exitCode, JSON.parse(resumed.stdout)]).toMatchObject([0, { made: 1, left: 0 }]);
    expect(Bun.JSONL.parse(repo.read(RESULTS))).toMatchObject([
      {
        run_index: 1,
        evidence_verdict: "pass",
        parent_output_tokens: model.turns[0].usage.output,
        model_verification_source: "scripted",
      },
      { run_index: 2, evidence_verdict: "fail" },
    ]);
  });
});
