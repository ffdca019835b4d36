/** A scratch repository with a real install, for `probe`, `doctor` and `demo` to try things in. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withSource } from "../config/edit.ts";
import { CONFIG_FILE } from "../config/locate.ts";
import { openProject } from "../config/project.ts";
import type { Scratch } from "../scratch.ts";
import { applySteps } from "./apply.ts";
import { openInstallation } from "./installation.ts";
import { planSetup, type SetupRequest } from "./setup.ts";

/** The least that git, and so every client, takes for a repository. */
const GIT_FILES = { ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": "" };

export function setUpTrial({ repo, home }: Scratch, request: SetupRequest, files: Record<string, string>): void {
  for (const [name, text] of Object.entries({ ...GIT_FILES, ...files })) {
    mkdirSync(dirname(join(repo, name)), { recursive: true });
    writeFileSync(join(repo, name), text);
  }
  applySteps(planSetup(openInstallation(openProject(repo), { HOME: home }), request).steps);
  // A trial shows the mechanism, which must not depend on prices.
  const config = join(repo, CONFIG_FILE);
  writeFileSync(config, withSource(readFileSync(config, "utf8"), "cost_gate", "false"));
}

/** Over the default line limit and under every client's own cap. */
export function sampleText(lastLine: string): string {
  return `${Array.from({ length: 399 }, (_, index) => `entry ${index + 1}\n`).join("")}${lastLine}\n`;
}

/** The same, with parts to outline. */
export function sampleDocument(lastLine: string): string {
  const part = (index: number): string =>
    `# Part ${index + 1}\n${"A line of the sample, to give it bulk.\n".repeat(49)}`;
  return `${Array.from({ length: 8 }, (_, index) => part(index)).join("")}${lastLine}\n`;
}
