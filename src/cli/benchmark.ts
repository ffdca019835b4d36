import { ARM_IDS, CACHE_STATES } from "../benchmark/arms.ts";
import { measureProgress, runBenchmark } from "../benchmark/benchmark.ts";
import { type BenchmarkPlan, type BenchmarkRun, findArmObstacle, listRuns, selectTasks } from "../benchmark/plan.ts";
import { locateOwnResults } from "../benchmark/results.ts";
import { loadSuite } from "../benchmark/suite.ts";
import { detect, findClient } from "../clients/shared/detect.ts";
import { requireValidConfig } from "../config/problems.ts";
import type { Installable } from "../core/client.ts";
import { measured } from "../core/figure.ts";
import { type Installation, installedClients } from "../install/installation.ts";
import { chooseWorkerModel } from "../levers/read-gate/setup/choose-model.ts";
import { attempt, UserError, usageError } from "../lib/errors.ts";
import { dollars } from "../lib/format.ts";
import { selectFirstProfile } from "../lib/home.ts";
import { spellCommand } from "../lib/shell-command.ts";
import { plural } from "../lib/text.ts";
import { resolveWritable } from "../lib/write.ts";
import { defineCommand, FLAGS, parseChoice, parseWholeNumber } from "./command.ts";
import { openCurrentInstallation, pickClients } from "./context.ts";
import { messages, printJson, say } from "./output.ts";
import { confirmBilling } from "./prompt.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;

export const benchmarkCommand = defineCommand({
  name: "benchmark",
  description: "Run tasks through your real client with the gate and without it, and record what each cost",
  example: "benchmark --client claude --suite helm-gitops --cache-state warm --max-usd 10",
  args: {
    client: FLAGS.client,
    suite: {
      type: "string",
      valueHint: "families",
      description: "Families of the manifest, with commas. Default: all",
    },
    manifest: { type: "string", valueHint: "file", description: "A suite of your own, in place of the embedded one" },
    arms: { type: "string", valueHint: ARM_IDS.join(","), description: "With commas. Default: the manifest's" },
    runs: { type: "string", valueHint: "n", description: "Runs of each task in each arm. Default: the manifest's, 3" },
    seed: { type: "string", valueHint: "n", description: "Decides the order. Default: 1" },
    model: { type: "string", valueHint: "id", description: "The parent's model. Default: the client's" },
    "worker-model": { type: "string", valueHint: "id", description: "Default: the config's" },
    "cache-state": {
      type: "string",
      valueHint: CACHE_STATES.join("|"),
      description: "Default: unknown, which report does not compare",
    },
    "max-usd": { type: "string", valueHint: "usd", description: "Start no further run once this much is spent" },
    out: { type: "string", valueHint: "file", description: "Default: .token-optimizer/benchmark.jsonl" },
    scripted: { type: "boolean", description: "Rehearse against the scripted model: free, offline and with no result" },
    "real-model": { type: "boolean", description: "Your provider is on loopback, and serves a real model" },
    "dry-run": { type: "boolean", description: "Show the runs and make none" },
    "allow-outside": {
      ...FLAGS["allow-outside"],
      description: "Send evidence that a link leads to, at or under this path",
    },
    yes: FLAGS.yes,
    json: FLAGS.json,
  },
  async run(args) {
    const installation = await openCurrentInstallation("repo");
    const { project, env } = installation;
    requireValidConfig(project);
    const maxUsd = parseDollarLimit(args["max-usd"]);
    const cacheState = parseChoice("cache-state", args["cache-state"], CACHE_STATES) ?? "unknown";
    const arms = args.arms?.split(",").flatMap((arm) => parseChoice("arms", arm.trim(), ARM_IDS) ?? []);
    const suite = await loadSuite(args.manifest, args["allow-outside"]);
    const selection = {
      tasks: selectTasks(suite, args.suite),
      arms: arms && [...new Set(arms)],
      runs: parseWholeNumber("runs", args.runs),
      seed: parseWholeNumber("seed", args.seed) ?? 1,
    };
    if (selection.runs === 0 || (selection.runs ?? 0) > 100) throw usageError("--runs must be from 1 to 100");

    const target = await findTarget(args.client, installation);
    const host = attempt(() => new URL(target.driver.task.endpoint(env) ?? "").hostname) ?? "";
    const plan: BenchmarkPlan = {
      ...target,
      parentModel: args.model,
      workerModel: chooseWorkerModel(target.client, project.config, args["worker-model"]),
      cacheState,
      scripted: args.scripted ? "built-in" : LOOPBACK.test(host) && !args["real-model"] ? "loopback" : undefined,
      fields: suite.fields,
      prices: project.config.prices,
      env: selectFirstProfile(target.client.home, env),
    };
    const path = args.out === undefined ? locateOwnResults(project.root) : resolveWritable(args.out);
    const runs = listRuns(suite, selection, plan);
    const progress = measureProgress(runs, plan, path);
    const { todo } = progress;

    // With --json, stdout holds only the JSON.
    const tell = args.json ? messages.info : say;
    const count = (key: keyof BenchmarkRun, noun: string): string =>
      plural(new Set(runs.map((run) => run[key])).size, noun);
    const shape = `${count("task", "task")} in ${count("arm", "arm")}, ${count("index", "time")} each`;
    tell(`${plural(runs.length, "run")} on ${plan.client.name}: ${shape}.`);
    if (todo.length < runs.length)
      tell(`${runs.length - todo.length} are already in ${path}, so ${todo.length} are left.`);
    for (const line of listNotes(plan, selection.arms ?? suite.arms)) tell(line);

    const overview = { runs: runs.length, left: todo.length, scripted: Boolean(plan.scripted), results: path };
    const order = todo.map(({ task, arm, index }) => ({ task_id: task.id, arm, run_index: index }));
    if (args["dry-run"] || todo.length === 0) {
      if (args.json) printJson({ ...overview, order });
      else for (const { task_id, arm, run_index } of order) say(`  ${task_id} ${arm} ${run_index}`);
      return 0;
    }
    const limit = maxUsd === undefined ? "with no limit (see --max-usd)" : `until ${dollars(maxUsd)} is spent`;
    const billing = `This makes ${plural(todo.length, "run")} with your account, billed to it, ${limit}`;
    if (!args.yes && plan.scripted !== "built-in") await confirmBilling(billing);

    let made = 0;
    const outcome = await runBenchmark(progress, plan, {
      path,
      maxUsd,
      onRun: (row, { task, arm }, cost) =>
        tell(
          `[${++made}/${todo.length}] ${task.id}, ${arm}: ${row.outcome ?? "done"}, cost ${measured(cost, dollars)}`,
        ),
    });
    if (outcome.stopped) tell(`Stopped: ${outcome.stopped}. The same command goes on from here.`);
    tell(
      `For the results, run: ${spellCommand(["token-optimizer", "report", ...(args.out ? ["--benchmark", args.out] : [])])}`,
    );
    if (args.json) printJson({ ...overview, left: todo.length - outcome.made, ...outcome });
    return outcome.stopped || outcome.failed > 0 ? 1 : 0;
  },
});

async function findTarget(
  flag: string | undefined,
  installation: Installation,
): Promise<Pick<BenchmarkPlan, "client" | "driver" | "detected">> {
  const { env } = installation;
  const runnable = (client: Installable): unknown => client.load.driver && findClient(client, env);
  const named = pickClients(flag, installation.installable, installedClients(installation)).filter(
    (client) => flag ?? runnable(client),
  );
  const [client, other] = named.length > 0 ? named : installation.installable.filter(runnable);
  if (!client) throw new UserError("no command-line client is on PATH; add one to PATH");
  if (other) throw usageError(`say which client to run: --client ${client.id} or ${other.id}`);
  const driver = await client.load.driver?.();
  if (!driver) throw new UserError(`${client.name} cannot be run from a command line`);
  const detected = await detect(client, env);
  if (!detected) throw new UserError(`${client.name} was not found: there is no ${client.executable} on PATH`);
  return { client, driver, detected };
}

function listNotes(plan: BenchmarkPlan, arms: typeof ARM_IDS): string[] {
  const skipped = arms.map(
    (arm) => findArmObstacle(arm, plan) && `The ${arm} arm is skipped: ${findArmObstacle(arm, plan)}.`,
  );
  return [
    ...skipped,
    plan.scripted === "built-in" && "The model is scripted, so the rows are marked and yield no savings figure.",
    plan.scripted === "loopback" &&
      "The provider is on loopback, so the rows are marked as scripted. If it serves a real model, pass --real-model.",
    !plan.scripted &&
      plan.cacheState === "unknown" &&
      "No cache state is declared, so report will give medians but no percentage. See --cache-state.",
  ].filter((line) => typeof line === "string");
}

function parseDollarLimit(flag: string | undefined): number | undefined {
  if (flag !== undefined && !/^(\d+\.?\d*|\.\d+)$/.test(flag))
    throw usageError(`--max-usd must be an amount such as 12.50, not ${flag}`);
  return flag === undefined ? undefined : Number(flag);
}
