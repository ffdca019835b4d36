import { readFileSync } from "node:fs";
import { join } from "node:path";
import readme from "../../../assets/demo/README.md" with { type: "text" };
import service from "../../../assets/demo/service.tf" with { type: "text" };
import { installableNamed } from "../../clients/installable.ts";
import { DEFAULT_CLIENT } from "../../clients/table.ts";
import type { Window } from "../../core/event.ts";
import { REPOSITORY_ONLY } from "../../core/user-scope.ts";
import { setUpTrial } from "../../install/trial.ts";
import type { Remedy } from "../../levers/read-gate/mode.ts";
import { UserError } from "../../lib/errors.ts";
import { run, withScratch } from "../../lib/scratch.ts";
import { fill } from "../../lib/text.ts";
import { asText, dig, type Fields } from "../../lib/values.ts";
import { defaultConfig } from "../../project/repository.ts";
import type { DecisionLog } from "../../store/log-reader.ts";
import { readDecisionLog } from "../../store/log-reader.ts";

export interface Demo {
  root: string;
  steps: DemoStep[];
  log: DecisionLog;
}

interface DemoStep {
  story: string;
  path: string;
  decision: "pass" | Remedy;
  /** What the model is told in place of the file. */
  reason: string | null;
}

interface Scene {
  story: string;
  mode: Remedy;
  path: string;
  window?: Window;
  agentId?: string;
}

const SERVICES =
  "accounts basket billing catalog checkout delivery email fraud orders pricing returns reviews search stock";
const LARGE = "infra/services.tf";
const STORY: Scene[] = [
  { story: "In redirect mode, the agent reads a small file.", mode: "redirect", path: "README.md" },
  { story: "It asks for a large one.", mode: "redirect", path: LARGE },
  { story: "The worker, on the cheap model, reads it.", mode: "redirect", path: LARGE, agentId: "worker" },
  { story: "The agent needs all of it after all, and repeats the read.", mode: "redirect", path: LARGE },
  { story: "In outline mode, a new conversation asks for the same file.", mode: "outline", path: LARGE },
  { story: "It reads only the part that it needs.", mode: "outline", path: LARGE, window: { first: 8, count: 12 } },
];

/** Sets up a sample repository, and starts this binary as the hook for each call, just as a client would. */
export function playDemo(): Promise<Demo> {
  return withScratch(async (scratch) => {
    const services = SERVICES.split(" ").map((name) => fill(service, { name }));
    const files = { "README.md": readme, [LARGE]: services.join("\n") };
    const steps: DemoStep[] = [];
    for (const [mode, scenes] of Map.groupBy(STORY, (scene) => scene.mode)) {
      await setUpTrial(scratch, { client: await installableNamed(DEFAULT_CLIENT.id), settings: { mode } }, files);
      for (const scene of scenes) steps.push(await play(scene, scratch.repo));
    }
    return { root: scratch.repo, steps, log: readDecisionLog([join(scratch.repo, defaultConfig().log)]) };
  });
}

async function play({ story, mode, path, window = { first: 1 }, agentId }: Scene, repo: string): Promise<DemoStep> {
  const { tool, input } = DEFAULT_CLIENT.hooks.readCall(join(repo, path), window);
  const call = { session_id: mode, cwd: repo, tool_name: tool, tool_input: input, agent_id: agentId };
  const denial = asText(dig(await runHookCall(call, repo), "permissionDecisionReason"));
  if (denial || mode === "redirect")
    return { story, path, decision: denial ? "redirect" : "pass", reason: denial ?? null };

  const lines = readFileSync(join(repo, path), "utf8").split("\n");
  const file = {
    content: lines.splice(window.first - 1, window.count ?? Infinity).join("\n"),
    startLine: window.first,
  };
  const reply = await runHookCall(
    { ...call, hook_event_name: "PostToolUse", tool_response: { type: "text", file } },
    repo,
  );
  const outline = asText(dig(reply, "updatedToolOutput", "file", "content"));
  return { story, path, decision: outline ? "outline" : "pass", reason: outline ?? null };
}

async function runHookCall(payload: Fields, cwd: string): Promise<unknown> {
  const command = [process.execPath, "hook", `--platform=${DEFAULT_CLIENT.platform}`];
  const { exitCode, stdout, stderr } = await run(command, {
    cwd,
    env: REPOSITORY_ONLY,
    stdin: JSON.stringify(payload),
    timeoutSeconds: 5,
  });
  if (exitCode !== 0) throw new UserError(`the hook failed: ${stderr}`);
  return dig(JSON.parse(stdout || "{}"), "hookSpecificOutput");
}
