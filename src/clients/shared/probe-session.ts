/** What every lever's probe shares: one offline session of the real client, which also shows whether our mod loads. */
import { join } from "node:path";
import type { Installable } from "../../core/client.ts";
import type { Driver } from "../../core/driver.ts";
import { MOD_PROBE_VARIABLE } from "../../core/mod.ts";
import { UserError } from "../../lib/errors.ts";
import { type Finished, pathWithBinary, type Scratch } from "../../lib/scratch.ts";
import type { Env } from "../../lib/values.ts";
import { writeScratchFile } from "../../lib/write.ts";
import type { Detected } from "./detect.ts";
import { warmUpBinary } from "./first-start.ts";
import { type Fixture, PROBE_VERSION } from "./probe-record.ts";
import { playSession, type RequestedTurn, type Script } from "./session.ts";

export interface ProbeTarget {
  client: Installable;
  driver: Driver;
  detected: Detected;
  env: Env;
}

export interface ProbeSession {
  session: Finished & { turns: RequestedTurn[] };
  /** The fields with which the probe record opens. */
  header: Fixture;
  modFinding: Pick<Fixture, "mod_loaded"> | undefined;
}

export async function playProbe(
  { client, driver, detected, env }: ProbeTarget,
  scratch: Scratch,
  prompt: string,
  script: Script,
): Promise<ProbeSession> {
  const overrides = Object.fromEntries((driver.modelVariables ?? []).map((name) => [name, env[name]]));
  const mod = await client.load.mod?.();
  for (const [path, text] of Object.entries(mod?.trialFiles ?? {})) writeScratchFile(join(scratch.home, path), text);
  const PATH = pathWithBinary(scratch, env);
  const startProblem = await warmUpBinary(scratch, { ...env, PATH });
  if (startProblem) throw new UserError(startProblem);
  const session = await playSession({
    driver,
    executable: detected.path,
    scratch,
    prompt,
    script,
    env: { ...overrides, ...detected.env, [MOD_PROBE_VARIABLE]: mod?.trialTool, PATH },
  });
  const [first] = session.turns;
  return {
    session,
    header: {
      probe_version: PROBE_VERSION,
      client: client.settings.probeRecord?.client ?? client.id,
      client_version: detected.version ?? null,
      recorded_utc: new Date().toISOString(),
    },
    modFinding: mod && first && { mod_loaded: !mod.listsTool(JSON.parse(first.text), mod.trialTool) },
  };
}

/** Makes a text that is over the default line limit, and under every client's own cap. */
export function makeSampleText(lastLine: string): string {
  return `${Array.from({ length: 399 }, (_, index) => `entry ${index + 1}\n`).join("")}${lastLine}\n`;
}

/** Makes a text like `makeSampleText`, but with headings to outline. */
export function makeSampleDocument(lastLine: string): string {
  const part = (index: number): string =>
    `# Part ${index + 1}\n${"A line of the sample, to give it bulk.\n".repeat(49)}`;
  return `${Array.from({ length: 8 }, (_, index) => part(index)).join("")}${lastLine}\n`;
}
