import { type CheckContext, type LeverChecks, ok, warning } from "../../core/check.ts";
import { type Client, loadCapabilities, nameClientKey } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import { plural } from "../../lib/text.ts";
import type { KeepWarmConfig } from "./config.ts";

export async function loadKeepWarmInstaller(clients: Client[]): Promise<Installer<KeepWarmConfig>> {
  const able = await loadCapabilities(clients, "warming");
  return {
    needsMod: (config) => config.keep_warm_pings > 0,
    settings({ client, config, env, installScope }) {
      const [warming, mode] = [
        able.find(({ id }) => id === client.id)?.warming,
        config[nameClientKey("warming", client)],
      ];
      if (!warming || !mode || installScope !== "user") return [];
      return warming.listSettings(mode, env).map((setting) => ({ ...setting, owner: "keep_warm", client: client.id }));
    },
  };
}

export async function checkKeepWarm({
  project: { config },
  client,
}: CheckContext<KeepWarmConfig>): Promise<LeverChecks> {
  if (config.keep_warm_pings === 0 || !client.load.mod) return { details: [] };
  const check = [...config.keep_warm_returns, ...config.keep_warm_tool_returns].some(Boolean)
    ? ok("keep_warm", `at most ${plural(config.keep_warm_pings, "billed request")} a pause`)
    : warning("keep_warm", "sends nothing, as your pauses have not been measured", "run: token-optimizer optimize");
  return { details: [check] };
}
