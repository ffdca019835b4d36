/** What the router installs: its hook entries, the skill that explains it, and the instruction to delegate. */
import routingText from "../../../assets/routing/instructions.md" with { type: "text" };
import skillText from "../../../assets/routing/skill.md" with { type: "text" };
import { renderMarkdownAgent } from "../../clients/shared/agent-files.ts";
import { type Client, type HookClient, type Installable, loadCapabilities } from "../../core/client.ts";
import type { Trigger } from "../../core/client-setup.ts";
import type { InstallContext, Installer, OwnedFile } from "../../core/desired.ts";
import type { Project } from "../../core/project.ts";
import { usageError } from "../../lib/errors.ts";
import type { Env } from "../../lib/values.ts";
import { verifyModels } from "./catalogue.ts";
import type { RouterConfig } from "./config.ts";
import type { Router } from "./context.ts";
import { CHANGES, chooseLowerLevel, LEVELS } from "./main-thread/level.ts";
import { ROUTING_MODES } from "./terms.ts";

export const ROUTER_TRIGGERS: Trigger[] = ["before_prompt", "session_start", "session_end", "before_spawn"];

export const SKILL = {
  name: "token-optimizer-routing",
  description: "Use when asked why token-optimizer routed or denied something, or how to pin a model",
};

export function createRouterInstaller(allClients: Client[]): Installer<RouterConfig> {
  const joinNames = (clients: Client[]): string => clients.map(({ name }) => name).join(" and ");
  const routable = joinNames(allClients.filter(({ load }) => load.routing));
  const description = `The prompt router, on ${routable}. Default: as it is, or off`;
  return {
    flags: {
      routing: { key: "routing_mode", choices: ROUTING_MODES, valueHint: ROUTING_MODES.join("|"), description },
      "main-thread": {
        key: "main_thread",
        choices: LEVELS,
        valueHint: LEVELS.join("|"),
        description:
          "Let the router set the main thread's effort, or its model too. It can lower quality. Default: as it is, or off",
      },
    },
    completeFlags: ({ main_thread: level = "off", routing_mode: asked }, config) =>
      level !== "off" && !asked && config.routing_mode === "off" ? { routing_mode: "on" } : {},
    askOfUser: ({ main_thread: level = "off" }, user, client) => {
      if (level === "off" || !client.load.mod) return undefined;
      const allowed = chooseLowerLevel(level, user.main_thread) === level ? user.main_thread : level;
      return { change: `${CHANGES[allowed]}, wherever routing is on`, values: { main_thread: allowed } };
    },
    needsMod: ({ main_thread }) => main_thread !== "off",
    checkFlags: ({ routing_mode: mode = "off", main_thread: level = "off" }, clients) => {
      const flag = mode !== "off" ? "--routing" : level !== "off" && "--main-thread";
      if (!flag || clients.some(({ load }) => load.routing)) return;
      throw usageError(`${joinNames(clients)} cannot be routed; ${flag} is for ${routable}`);
    },
    triggers: ({ routing_mode }) => (routing_mode === "off" ? [] : ROUTER_TRIGGERS),
    files: declareSkill,
    instructions: ({ routing_mode }) => (routing_mode === "on" ? routingText : ""),
    summarise: ({ routing_mode, main_thread }) => ({ routing: routing_mode, main_thread }),
    afterSetup: announceModels,
  };
}

export function findSkillFile({ settings, load }: Installable): string | undefined {
  return load.routing && settings.skillFolder && `${settings.skillFolder}/${SKILL.name}/SKILL.md`;
}

function declareSkill({ client, config }: InstallContext<RouterConfig>): OwnedFile[] {
  const repo = findSkillFile(client);
  const scope = config.enabled && config.routing_mode !== "off" ? "repo" : undefined;
  return repo ? [{ names: { repo }, scope, text: renderMarkdownAgent(SKILL, skillText), followsConfig: "file" }] : [];
}

/** Describes the models for setup's notes, and stores them for a hook whose PATH lacks the client. */
async function announceModels(project: Project<RouterConfig>, client: HookClient, env: Env): Promise<string[]> {
  const { routing_mode: mode, routing } = project.config;
  const [router] = await loadCapabilities([client], "routing");
  if (mode === "off" || !router) return [];
  const models = await verifyModels(router, project, env, { fresh: true, keep: true });
  const mainThread = project.config.main_thread === "off" ? [] : [describeMainThread(project.config, router)];
  if (typeof models === "string")
    return [`Routing is ${mode}, but work stays in the parent: ${models}.`, ...mainThread];
  const { enabled, min_prompt_bytes: least } = routing.smart_classifier;
  const paid = `A prompt of ${least} bytes or more may also be sent to ${models.tiers.low} to be classified, with your account.`;
  return [
    `Routing is ${mode}, with ${Object.values(models.tiers).join(", ")}.`,
    ...(mode === "on" && enabled ? [paid] : []),
    ...mainThread,
  ];
}

export function describeMainThread({ main_thread: level, routing_mode: mode }: RouterConfig, router: Router): string {
  if (mode !== "on") return `main_thread is ${level}, but changes nothing until routing is on.`;
  if (!router.routing.mainThread) {
    return `${router.name}'s hooks cannot set the main thread's model or effort. They hold a prompt until the thread runs on its pin, and tell you when a turn calls for more.`;
  }
  return `In new ${router.name} sessions, each turn gets its route's effort${level === "model" ? " and, where that pays, its model" : ""}.`;
}
