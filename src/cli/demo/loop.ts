/** Shows the cycle of report, forecast, optimize and check, by running this binary in a scratch home. */
import { join } from "node:path";
import type { Forecast } from "../../analysis/forecast/forecast.ts";
import type { Report } from "../../analysis/report/report.ts";
import { DEFAULT_CLIENT } from "../../clients/table.ts";
import { loadCapabilities } from "../../core/client.ts";
import { readWindow } from "../../levers/context-window/window.ts";
import { UserError } from "../../lib/errors.ts";
import { cleanEnv, run, withScratch } from "../../lib/scratch.ts";
import { writeScratchFile } from "../../lib/write.ts";
import { openUser } from "../../project/user.ts";
import { readAppliedLevers } from "../../store/applied.ts";
import { makeUpTranscript } from "./history.ts";

export interface Loop {
  see: Report;
  choose: Forecast;
  /** The user's config keys that `optimize` set. */
  change: Record<string, unknown>;
  check: Report["applied"];
}

/**
 * These levers are left out, since the made-up conversations can follow a setting, but not what the mod does in a
 * pause.
 */
export const WITHOUT = ["--without", "keep_warm,turn_compaction"];

const CONVERSATIONS = 8;
const DAY_MS = 86_400_000;

export async function playLoop(): Promise<Loop> {
  const [client] = await loadCapabilities([DEFAULT_CLIENT], "logs", "compaction");
  if (!client) throw new Error(`${DEFAULT_CLIENT.name} has no logs to make up`);
  return withScratch(async (scratch) => {
    // With nothing on PATH, no installed client is started.
    const env = { ...cleanEnv(scratch, Bun.env), PATH: scratch.repo };
    const call = async <Output>(...args: string[]): Promise<Output> => {
      const options = { cwd: scratch.repo, env, timeoutSeconds: 120 };
      const { exitCode, stdout, stderr } = await run([process.execPath, ...args, "--json"], options);
      if (exitCode !== 0) throw new UserError(`${args[0]} failed: ${stderr}`);
      return JSON.parse(stdout);
    };
    /** Writes one conversation a day, under the settings that the scratch home has now. */
    const work = (name: string, firstSeed: number, start: number): void => {
      const { config } = openUser(env);
      const window = readWindow(config, client) ?? client.compaction.maximum;
      const settings = { lifetime: config.cache_ttl ?? "5m", compactsAt: window - client.compaction.reserve };
      for (let day = 0; day < CONVERSATIONS; day++) {
        const path = join(client.logs.folders(env)[0] ?? "", "projects", "shop", `${name}-${day}.jsonl`);
        writeScratchFile(path, makeUpTranscript(firstSeed + day, start + day * DAY_MS, scratch.repo, settings));
      }
    };

    work("before", 0, Date.now() - CONVERSATIONS * DAY_MS);
    const [see, choose] = await Promise.all([
      call<Report>("report", "--all-projects", "--no-history"),
      call<Forecast>("forecast", "--all-projects", "--no-history", ...WITHOUT),
    ]);
    await call("optimize", "--yes", ...WITHOUT);
    const change = Object.assign({}, ...readAppliedLevers(env).map(({ values }) => values));
    work("after", CONVERSATIONS, Date.now() + DAY_MS);
    const { applied } = await call<Report>("report", "--all-projects");
    return { see, choose, change, check: applied };
  });
}
