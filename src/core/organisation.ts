/** The organisation's files on a managed machine, and how to look at the machine with or without its policy. */
import type { Env } from "../lib/values.ts";

export const SYSTEMS = ["linux", "macos", "windows"] as const;
export type System = (typeof SYSTEMS)[number];

export const THIS_SYSTEM: System =
  process.platform === "darwin" ? "macos" : process.platform === "win32" ? "windows" : "linux";

/** Only an administrator can write to these folders, unlike ProgramData on Windows. No variable moves them. */
export const ORGANISATION_FOLDERS: Record<System, string> = {
  linux: "/etc/token-optimizer",
  macos: "/Library/Application Support/token-optimizer",
  windows: "C:/Program Files/token-optimizer",
};

export const ORGANISATION_CONFIG = `${ORGANISATION_FOLDERS[THIS_SYSTEM]}/config.yaml`;

/** Makes the readers of a client's settings see the machine as if our policy were absent, or installed. */
export interface PolicyView {
  /** The managed settings that our policy wrote. Readers skip them, so that they do not count as somebody's choice. */
  hidden: { client: string; path: string[] }[];
  /** The policy's plugin is taken to be installed. */
  hasPlugin?: boolean;
}

/** A symbol survives the copying of an environment, and no process can set it or inherit it. */
const VIEW = Symbol("policy view");

export function withPolicyView(env: Env, view: PolicyView): Env {
  return { ...env, [VIEW]: view };
}

export function readPolicyView(env: Env): PolicyView | undefined {
  return (env as { [VIEW]?: PolicyView })[VIEW];
}

/** A client's managed settings as the environment's view shows them. */
export function hidePolicyValues<Values extends object>(values: Values, client: string, env: Env): Values {
  const hidden = readPolicyView(env)?.hidden.filter((one) => one.client === client) ?? [];
  return hidden.reduce((rest, { path }) => omitPath(rest, path), values);
}

function omitPath<Values extends object>(values: Values, [key = "", ...deeper]: string[]): Values {
  const { [key]: inner, ...rest } = values as Record<string, object | undefined>;
  return (inner && deeper.length > 0 ? { ...rest, [key]: omitPath(inner, deeper) } : rest) as Values;
}
