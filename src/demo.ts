import { join } from "node:path";
import readme from "../assets/demo/README.md" with { type: "text" };
import service from "../assets/demo/service.tf" with { type: "text" };
import { claudeLifecycle } from "./clients/claude/lifecycle.ts";
import { openProject } from "./config/project.ts";
import { UserError } from "./errors.ts";
import { setUpTrial } from "./install/trial.ts";
import { type Report, readReport } from "./reads/report.ts";
import { run, withScratch } from "./scratch.ts";
import { fill } from "./text.ts";
import { asText, dig } from "./values.ts";

export interface Demo {
  root: string;
  steps: { story: string; path: string; decision: "pass" | "redirect"; reason: string | null }[];
  report: Report;
}

const SERVICES =
  "accounts basket billing catalog checkout delivery email fraud orders pricing returns reviews search stock";
const LARGE = "infra/services.tf";
const STORY = [
  { story: "The agent reads a small file.", path: "README.md" },
  { story: "It asks for a large one.", path: LARGE },
  { story: "The worker, on the cheap model, reads it.", path: LARGE, agent_id: "worker" },
  { story: "The agent needs all of it after all, and repeats the read.", path: LARGE },
];

/** Sets up a sample repository, and starts this binary as the hook for each call, just as Claude Code would. */
export function playDemo(): Promise<Demo> {
  return withScratch(async (scratch) => {
    const { repo } = scratch;
    const { adapter } = claudeLifecycle;
    const services = SERVICES.split(" ").map((name) => fill(service, { name }));
    setUpTrial(
      scratch,
      { client: claudeLifecycle, mode: "redirect" },
      { "README.md": readme, [LARGE]: services.join("\n") },
    );

    const steps: Demo["steps"] = [];
    for (const { story, path, ...caller } of STORY) {
      const { tool, input } = adapter.readCall(join(repo, path), { first: 1 });
      const stdin = JSON.stringify({ session_id: "demo", cwd: repo, tool_name: tool, tool_input: input, ...caller });
      const hook = await run([process.execPath, "hook", `--platform=${adapter.platform}`], {
        cwd: repo,
        env: {},
        stdin,
        timeoutSeconds: 5,
      });
      if (hook.exitCode !== 0) throw new UserError(`the hook failed: ${hook.stderr}`);
      const reason =
        asText(dig(JSON.parse(hook.stdout || "{}"), "hookSpecificOutput", "permissionDecisionReason")) ?? null;
      steps.push({ story, path, decision: reason ? "redirect" : "pass", reason });
    }
    return { root: repo, steps, report: await readReport(openProject(repo).logPath) };
  });
}
