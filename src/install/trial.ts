/** A scratch repository with a real install, for `probe`, `doctor`, `demo` and `benchmark` to try things in. */

import { join } from "node:path";
import { applySteps } from "../changes/plan.ts";
import type { Scratch } from "../lib/scratch.ts";
import { writeScratchFile } from "../lib/write.ts";
import { locateRepository, openRepository } from "../project/repository.ts";
import { openInstallation } from "./installation.ts";
import { planSetup, type SetupRequest } from "./setup.ts";

/** The least that git, and so every client, takes for a repository. */
const GIT_FILES = { ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": "" };

type Files = Record<string, string | Uint8Array>;

/** The cost gate is off unless the request says otherwise: a trial shows the mechanism, whatever the prices. */
export async function setUpTrial({ repo, home }: Scratch, request: SetupRequest, files: Files): Promise<void> {
  makeRepository(repo, files);
  const installation = await openInstallation(openRepository(locateRepository(repo)), { HOME: home });
  applySteps(planSetup(installation, { settings: { cost_gate: false }, ...request }).steps);
}

export function makeRepository(repo: string, files: Files): void {
  for (const [name, content] of Object.entries({ ...GIT_FILES, ...files })) {
    writeScratchFile(join(repo, name), content);
  }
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
