/** Where Claude Code sends its requests. */
import type { Provider } from "../../core/provider.ts";

const OWN_HOST = "api.anthropic.com";
/** Each cloud's route, the variable that selects it, and the variable that puts a gateway in front of it. */
const CLOUDS = [
  ["bedrock", "CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL"],
  ["foundry", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_BASE_URL"],
  ["anthropicAws", "CLAUDE_CODE_USE_ANTHROPIC_AWS", "ANTHROPIC_AWS_BASE_URL"],
  ["anthropicGoogleCloud", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "ANTHROPIC_GOOGLE_CLOUD_BASE_URL"],
  ["mantle", "CLAUDE_CODE_USE_MANTLE", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"],
  ["vertex", "CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_BASE_URL"],
  ["gateway", "CLAUDE_CODE_USE_GATEWAY", "ANTHROPIC_BASE_URL"],
] as const;

export function identifyProvider(readVariable: (name: string) => string | undefined): Provider {
  const cloud = CLOUDS.find(([, name]) => /^(1|true|yes|on)$/i.test(readVariable(name)?.trim() ?? ""));
  if (cloud) {
    const host = findHost(readVariable(cloud[2]));
    return { route: host ? "customEndpoint" : cloud[0], name: host ?? cloud[0], isOwn: false };
  }
  const name = readVariable("ANTHROPIC_UNIX_SOCKET")
    ? "unix-socket"
    : (findHost(readVariable("ANTHROPIC_BASE_URL")) ?? OWN_HOST);
  return { route: name === OWN_HOST ? "firstParty" : "customEndpoint", name, isOwn: name === OWN_HOST };
}

export function findHost(url: string | undefined): string | undefined {
  return url ? URL.parse(url)?.host || "unknown-host" : undefined;
}
