/** The versions of Codex that share its config. One that meets a value of the wrong type refuses to start. */
import type { Need } from "../../core/desired.ts";
import { listLogs } from "../../core/logs.ts";
import { parseFields } from "../../lib/json-scanner.ts";
import { asFields, asText, type Env } from "../../lib/values.ts";
import { readClientStarts, requireVersion, type VersionSource } from "../shared/versions.ts";
import { codex } from "./client.ts";
import { findValue, readConfigChain } from "./config.ts";
import { codexLogs } from "./logs.ts";

/**
 * The versions that accept each key, found by starting the releases on npm. All back to 0.100.0 accept our other
 * values.
 */
const ACCEPTING: Record<string, string> = {
  "agents.enabled": ">=0.145.0",
  "agents.default_subagent_model": ">=0.145.0",
  service_tier: ">=0.131.0",
  // An earlier release starts with this key set, but ignores it.
  model_post_turn_compact_threshold_percent: ">=0.156.0",
};
const TERMINAL_ORIGINATORS = ["codex_cli_rs", "codex-tui", "codex_exec"];

const codexVersions: VersionSource = {
  client: codex,
  listRuns: (env) =>
    readClientStarts(
      listLogs(codexLogs, env),
      { ...parseFields("type timestamp"), payload: parseFields("cli_version originator") },
      (row) => {
        const { cli_version, originator } = asFields(row.type === "session_meta" && row.payload);
        const [version, name] = [asText(cli_version), asText(originator)];
        const program = !name || TERMINAL_ORIGINATORS.includes(name) ? "codex in a terminal" : name;
        return version ? { program, version, time: Date.parse(`${row.timestamp}`) } : undefined;
      },
    ),
};

/** Lists what a value at this path in the user's config needs in order to be accepted, and to take effect. */
export function listNeeds(path: string[], env: Env): Need[] {
  const range = ACCEPTING[path.join(".")];
  const findStronger = (): string | undefined => {
    const found = findValue(readConfigChain(undefined, env), ...path);
    return found && !found.isReplaceable
      ? `the ${found.scope} value of ${path.join(".")} in ${found.path} would win`
      : undefined;
  };
  return [findStronger, ...(range ? [requireVersion(codexVersions, range, env)] : [])];
}
