/** Has the real client hold back, delegate and repeat a read, and judges what its model was sent. */
import { join } from "node:path";
import readerText from "../../../../assets/agents/reader.md" with { type: "text" };
import { READER } from "../../../clients/shared/agent-files.ts";
import type { Detected } from "../../../clients/shared/detect.ts";
import {
  makeSampleDocument,
  makeSampleText,
  type ProbeTarget,
  playProbe,
} from "../../../clients/shared/probe-session.ts";
import { exitProblem, type RequestedTurn } from "../../../clients/shared/session.ts";
import type { Installable } from "../../../core/client.ts";
import type { ProbeContext } from "../../../core/lever-probe.ts";
import { REPOSITORY_ONLY } from "../../../core/user-scope.ts";
import { selectFirstProfile } from "../../../lib/home.ts";
import { run, withScratch } from "../../../lib/scratch.ts";
import type { Env } from "../../../lib/values.ts";
import type { GateConfig } from "../config.ts";
import { DENIAL_OPENING, OUTLINE_OPENING } from "../denial.ts";
import type { Remedy } from "../mode.ts";
import type { GateFixture } from "./fixture.ts";

export type GateProbeContext = ProbeContext<GateConfig>;

export const CHECKS = {
  hook_denied: "the hook fired and denied",
  hook_outlined: "the result became an outline",
  worker_invoked: "a worker was started",
  independent_context: "its context was separate",
  worker_read_passed: "its read passed",
  returned_to_parent: "its answer reached the parent",
  repeat_passed: "the repeat passed",
} as const;

/** The results by check. Only one of the first two checks is present: the one for the mode that was probed. */
export type Findings = Partial<Record<keyof typeof CHECKS, boolean>>;

export interface WorkerProbeTarget extends ProbeTarget {
  model: string;
}

export interface ProbeResult {
  fixture: GateFixture;
  /** Why the probe failed, if it did. */
  failure: string | undefined;
}

const LIVE_TIMEOUT_SECONDS = 240;
const SAMPLE = "sample.md";

/** Each mark occurs in exactly one text, so finding it in a request shows what that model was given. */
export const MARKS = { prompt: "mark-of-the-prompt", file: "mark-of-the-file", answer: "mark-of-the-answer" };

/** What a probe of this client would run, or why there can be none. */
export async function findProbeTarget(
  client: Installable,
  detected: Detected | undefined,
  model: string,
  env: Env,
): Promise<WorkerProbeTarget | string> {
  const driver = await client.load.driver?.();
  if (driver && !detected) return `${client.name} was not found: there is no ${client.executable} on PATH`;
  const obstacle = client.hooks.redirectObstacle?.(detected?.version);
  if (obstacle || !driver || !detected) return obstacle ?? `${client.name} cannot be run from a command line`;
  return { client, driver, detected, model, env: selectFirstProfile(client.home, env) };
}

/**
 * Runs the real client through a held-back read, a delegation, the worker's read and a repeat, with our real hook,
 * agent and mod.
 */
export function probe({ setUpTrial }: GateProbeContext, target: WorkerProbeTarget, mode: Remedy): Promise<ProbeResult> {
  const { client, driver, model } = target;
  return withScratch(async (scratch) => {
    const files = { [SAMPLE]: makeSampleDocument(MARKS.file) };
    await setUpTrial(scratch, { client, flags: { model }, settings: { mode } }, files);
    const read = [driver.readCall(join(scratch.repo, SAMPLE))];
    const delegation = driver.delegation(READER, `What is the last line of ${SAMPLE}?`).map((call) => [call]);
    const script = { main: [read, ...delegation, read], worker: [read, MARKS.answer] };
    const { session, header, modFinding } = await playProbe(target, scratch, `Probe: ${MARKS.prompt}`, script);

    const findings = judge(session.turns, delegation.length, mode);
    const failed = Object.entries(CHECKS).find(([key]) => findings[key as keyof Findings] === false);
    const sent = session.turns.find(({ thread }) => thread === "worker")?.model ?? null;
    const fixture = {
      ...header,
      ...findings,
      delegation_verified: !failed,
      ...modFinding,
      worker_model_requested: model,
      worker_model_requested_source: "agent definition",
      worker_model_resolved: sent,
      model_verification_source: sent && "the client's request to a scripted model",
      live: false,
    };
    return { fixture, failure: failed && (exitProblem(session) ?? `it could not confirm that ${failed[1]}`) };
  });
}

/** Adds what only a provider can show: one small delegation with the user's own account, in a scratch repository. */
export function probeLive(
  { setUpTrial }: GateProbeContext,
  { client, driver, detected, model, env }: WorkerProbeTarget,
  { fixture }: ProbeResult,
): Promise<ProbeResult> {
  return withScratch(async (scratch) => {
    const files = { "sample.txt": makeSampleText("the end") };
    await setUpTrial(scratch, { client, flags: { model }, settings: { mode: "off" } }, files);
    const prompt =
      `Delegate this to the ${READER} subagent, name no model, and wait for it: what is the last line of ` +
      `${join(scratch.repo, "sample.txt")}? Do not read the file yourself. Reply with that line only.`;
    const command = [detected.path, ...driver.promptArgs(prompt), ...driver.liveArgs(scratch)];
    const finished = await run(command, {
      cwd: scratch.repo,
      env: { ...env, ...detected.env, ...REPOSITORY_ONLY },
      timeoutSeconds: LIVE_TIMEOUT_SECONDS,
    });
    const recorded = driver.recordedModel(finished, scratch, env);
    if (!recorded) {
      return { fixture, failure: `live run: ${exitProblem(finished) ?? "no answer of a worker was recorded"}` };
    }
    const seen = { worker_model_resolved: recorded, model_verification_source: driver.recordedModelSource, live: true };
    return { fixture: { ...fixture, ...seen }, failure: undefined };
  });
}

/** What the requests prove. `waits` is the number of main turns that the delegation takes. */
export function judge(turns: RequestedTurn[], waits: number, mode: Remedy): Findings {
  const texts = (thread: RequestedTurn["thread"]): string[] =>
    turns.filter((turn) => turn.thread === thread).map(({ text }) => text);
  const [main, worker] = [texts("main"), texts("worker")];
  const [afterRead = "", afterWorker = "", afterRepeat = ""] = [main[1], main[1 + waits], main[2 + waits]];
  const invoked = Boolean(worker[0]?.includes(readerText.slice(0, 60)));
  const held = (opening: string): boolean => afterRead.includes(opening) && !afterRead.includes(MARKS.file);
  return {
    ...(mode === "outline" ? { hook_outlined: held(OUTLINE_OPENING) } : { hook_denied: held(DENIAL_OPENING) }),
    worker_invoked: invoked,
    independent_context:
      invoked && !worker.some((text) => text.includes(MARKS.prompt)) && !afterWorker.includes(MARKS.file),
    worker_read_passed: Boolean(worker[1]?.includes(MARKS.file)),
    returned_to_parent: afterWorker.includes(MARKS.answer),
    repeat_passed: afterRepeat.includes(MARKS.file),
  };
}
