import type { Lifecycle } from "../../core/lifecycle.ts";
import { cleanEnv, run, withScratch } from "../../lib/scratch.ts";
import type { Env } from "../../lib/values.ts";

export interface Detected {
  path: string;
  /** Undefined if it would not say. */
  version: string | undefined;
  /** The variables that it needs in order to run that version from a scratch home. */
  env?: Env;
}

export function findClient({ executable }: Lifecycle, env: Env): string | undefined {
  return Bun.which(executable, { PATH: env.PATH ?? "" }) ?? undefined;
}

/** Asks the client on PATH for its version. It gets a scratch home, because some write there even for this. */
export async function detect(client: Lifecycle, env: Env): Promise<Detected | undefined> {
  const path = findClient(client, env);
  if (!path) return undefined;
  const { stdout } = await withScratch((scratch) =>
    run([path, "--version"], { cwd: scratch.repo, env: cleanEnv(scratch, env), timeoutSeconds: 30 }),
  ).catch(() => ({ stdout: "" }));
  const version = versionIn(stdout);
  return { path, version, ...(version && client.findCachedRelease?.(version, env)) };
}

export function versionIn(text: string): string | undefined {
  return text.match(/\d+\.\d+\.\d+(-[\w.]*\w)?/)?.[0];
}
