/** A scratch repository with a real install, for `probe`, `doctor`, `demo` and `benchmark` to try things in. */
import { join } from "node:path";
import { applySteps } from "../changes/plan.ts";
import type { Scratch } from "../lib/scratch.ts";
import { writeScratchFile } from "../lib/write.ts";
import { locateRepository, openRepository } from "../project/repository.ts";
import { openInstallation } from "./installation.ts";
import { planSetup, type SetupRequest } from "./setup.ts";

/** The fewest files with which git, and so every client, recognises a repository. */
const GIT_FILES = { ".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": "" };

type Files = Record<string, string | Uint8Array>;

export async function setUpTrial({ repo, home }: Scratch, request: SetupRequest, files: Files): Promise<void> {
  makeRepository(repo, files);
  const installation = await openInstallation(openRepository(locateRepository(repo)), { HOME: home });
  const settings = Object.assign(
    {},
    ...installation.installers.map(({ trialValues }) => trialValues),

    request.settings,
  );
  applySteps(planSetup(installation, { ...request, settings }).steps);
}

export function makeRepository(repo: string, files: Files): void {
  for (const [name, content] of Object.entries({ ...GIT_FILES, ...files })) {
    writeScratchFile(join(repo, name), content);
  }
}
