/** One run: the real client, on one task, in a workspace that is deleted after it. */
import { join } from "node:path";
import { READER } from "../clients/shared/agent-files.ts";
import type { Script } from "../clients/shared/session.ts";
import { playSession } from "../clients/shared/session.ts";
import { loadCapabilities } from "../core/client.ts";
import { listRequests } from "../core/ledger.ts";
import type { UsageRecord } from "../core/logs.ts";
import { REPOSITORY_ONLY } from "../core/user-scope.ts";
import { makeRepository, setUpTrial } from "../install/trial.ts";
import { readLedger } from "../ledger/read.ts";
import type { NotedEvent } from "../ledger/reading.ts";
import { type Finished, pathWithBinary, run as runProgram, type Scratch, withScratch } from "../lib/scratch.ts";
import { fill } from "../lib/text.ts";
import { asText, type Env } from "../lib/values.ts";
import { ARMS, type Arm } from "./arms.ts";
import type { BenchmarkPlan, BenchmarkRun } from "./plan.ts";

export interface RunObservation {
  finished: Finished;
  answer: string | undefined;
  /** The requests, from the client's own log. */
  requests: UsageRecord[];
  /** For each subagent that the parent started, what it was asked. */
  spawns: string[];
}

const TIMEOUT_SECONDS = 900;
/** Allows for file systems that keep times in whole seconds. */
const CLOCK_SLACK_MILLISECONDS = 2000;

export function tryRun(run: BenchmarkRun, plan: BenchmarkPlan): Promise<RunObservation> {
  return withScratch(async (scratch) => {
    const { client, driver, detected } = plan;
    const { settings, instruction = "" }: Arm = ARMS[run.arm];
    if (settings) await setUpTrial(scratch, { client, flags: { model: plan.workerModel }, settings }, run.task.files);
    else makeRepository(scratch.repo, run.task.files);

    const parts = [
      "Carry out this task, which is also in task.md.",
      run.task.prompt,
      fill(instruction, { agent: driver.task.nativeAgent ?? "" }),
    ];
    const args = driver.task.args(parts.join("\n\n").trim(), plan.parentModel, scratch.repo);
    const PATH = pathWithBinary(scratch, plan.env);
    const since = Date.now() - CLOCK_SLACK_MILLISECONDS;
    const offline = plan.scripted === "built-in";
    const env: Env = offline
      ? { ...detected.env, HOME: scratch.home, PATH }
      : { ...plan.env, ...detected.env, PATH, PWD: scratch.repo, TOKEN_OPTIMIZER_MODE: undefined, ...REPOSITORY_ONLY };
    const finished = offline
      ? await playSession({
          driver,
          executable: detected.path,
          scratch,
          prompt: args,
          script: buildScript(run, plan, scratch),
          env,
        })
      : await runProgram([detected.path, ...args], { cwd: scratch.repo, env, timeoutSeconds: TIMEOUT_SECONDS });

    const spawns: string[] = [];
    const noteSpawn = ({ event }: NotedEvent): void => {
      const use = event.kind === "tool" && !event.thread ? event.use : undefined;
      if (use?.agent) spawns.push(asText(use.input.prompt ?? use.input.message) ?? use.id);
    };
    const clients = await loadCapabilities([client], "logs");
    const { ledger } = readLedger(
      { root: scratch.repo, since },
      { clients, env, noteTakers: { spawns: () => noteSpawn } },
    );
    return {
      finished,
      answer: driver.task.answerOf(finished),
      requests: ledger.flatMap(listRequests),
      spawns,
    };
  });
}

/** What the scripted model does: it reads the longest file by the arm's own path, and gives no real answer. */
function buildScript({ task, arm }: BenchmarkRun, { driver }: BenchmarkPlan, { repo }: Scratch): Script {
  const lines = (name: string): number => task.files[name]?.filter((byte) => byte === 10).length ?? 0;
  const [longest = "task.md"] = Object.keys(task.files).sort((a, b) => lines(b) - lines(a));
  const path = join(repo, longest);
  const read = [driver.readCall(path)];
  const agent = arm === "delegated" ? READER : arm === "native" ? driver.task.nativeAgent : undefined;
  const delegation = agent ? driver.delegation(agent, `Read ${path}.`).map((call) => [call]) : [];
  return {
    main: [...(arm === "native" ? [] : [read]), ...delegation, "A scripted reply."],
    worker: [read, "A scripted summary."],
  };
}
