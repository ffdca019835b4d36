import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Client } from "../../core/client.ts";
import { attempt } from "../../lib/errors.ts";
import { cleanEnv } from "../../lib/scratch.ts";
import type { Env } from "../../lib/values.ts";
import { hideKeychain } from "./keychain.ts";

export interface Detected {
  path: string;
  /** Undefined if the client did not print its version. */
  version: string | undefined;
  /** The variables that the client needs in order to run that version from a scratch home. */
  env?: Env;
}

const VERSION_MILLISECONDS = 30_000;

const versions = new Map<string, string | undefined>();

export function findClient({ executable }: Client, env: Env): string | undefined {
  return executable && (Bun.which(executable, { PATH: env.PATH ?? "" }) ?? undefined);
}

export async function detect(client: Client, env: Env): Promise<Detected | undefined> {
  const path = findClient(client, env);
  if (!path) return undefined;
  const version = readVersion(client, path, env);
  const driver = await client.load.driver?.();
  return { path, version, ...(version && driver?.findCachedRelease?.(version, env)) };
}

/** Asks a client for its version, once. It gets a scratch home, because some write there even for this. */
export function readVersion({ versionArgs = ["--version"] }: Client, path: string, env: Env): string | undefined {
  return versions.getOrInsertComputed(path, () =>
    attempt(() => {
      const home = mkdtempSync(join(tmpdir(), "token-optimizer-"));
      try {
        const options = {
          cwd: home,
          env: hideKeychain(home, cleanEnv({ home }, env)),
          timeout: VERSION_MILLISECONDS,
          killSignal: "SIGKILL",
        };
        const { stdout, stderr, success } = Bun.spawnSync([path, ...versionArgs], options);
        // Some clients print their version on stderr. After a crash, that has the runtime's version instead.
        return versionIn(`${stdout}\n${success ? stderr : ""}`);
      } finally {
        attempt(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
      }
    }),
  );
}

/** For a command that already knows the installed version, and has no time to start the client. */
export function assumeInstalledVersion(client: Client, env: Env, version: string | undefined): void {
  const path = findClient(client, env);
  if (path && version) versions.set(path, version);
}

export function versionIn(text: string): string | undefined {
  return text.match(/\d+\.\d+\.\d+(-[\w.]*\w)?/)?.[0];
}
