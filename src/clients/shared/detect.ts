import type { Client } from "../../core/client.ts";
import { cleanEnv, run, withScratch } from "../../lib/scratch.ts";
import type { Env } from "../../lib/values.ts";

export interface Detected {
  path: string;
  /** Undefined if it would not say. */
  version: string | undefined;
  /** The variables that it needs in order to run that version from a scratch home. */
  env?: Env;
}

export function findClient({ executable }: Client, env: Env): string | undefined {
  return executable && (Bun.which(executable, { PATH: env.PATH ?? "" }) ?? undefined);
}

/** Asks the client on PATH for its version. It gets a scratch home, because some write there even for this. */
export async function detect(client: Client, env: Env): Promise<Detected | undefined> {
  const path = findClient(client, env);
  if (!path) return undefined;
  const { stdout } = await withScratch((scratch) =>
    run([path, "--version"], { cwd: scratch.repo, env: cleanEnv(scratch, env), timeoutSeconds: 30 }),
  ).catch(() => ({ stdout: "" }));
  const version = versionIn(stdout);
  const driver = await client.load.driver?.();
  return { path, version, ...(version && driver?.findCachedRelease?.(version, env)) };
}

export function versionIn(text: string): string | undefined {
  return text.match(/\d+\.\d+\.\d+(-[\w.]*\w)?/)?.[0];
}
