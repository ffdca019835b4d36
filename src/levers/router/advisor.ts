/** Prices routing the main thread. Children are left out, since no log shows what a classifier would have planned. */
import { type Client, hasHooks, loadCapabilities } from "../../core/client.ts";
import type { Ledger } from "../../core/ledger.ts";
import { changeThreads } from "../../core/ledger.ts";
import type { Advisor, AdvisorInput } from "../../ledger/advisor.ts";
import { EXTRA_WORK, OUTPUT_CUT } from "../../ledger/what-if.ts";
import { memoized } from "../../lib/memoize.ts";
import type { Env } from "../../lib/values.ts";
import type { RouterConfig } from "./config.ts";
import { CHANGES } from "./main-thread/level.ts";
import { type RouterReplayInput, replayRouting } from "./main-thread/replay.ts";
import { resolveModels } from "./models.ts";
import { findPrompt, readRouteNote } from "./notes.ts";

const CAVEAT =
  "Less effort or a weaker model may do worse work, and the logs cannot show that. Long prompts go to a billed classifier.";

export async function loadRouterAdvisor(clients: Client[]): Promise<Advisor<RouterConfig>> {
  const routers = await Promise.all(
    (await loadCapabilities(clients.filter(hasHooks), "routing")).map(async (router) => {
      const mainThread = await router.routing.mainThread?.();
      const readSetup = (env: Env): Pick<RouterReplayInput, "terms" | "cannotNudge"> | undefined =>
        mainThread && { terms: mainThread.readTerms(undefined, env), cannotNudge: mainThread.dropsNudges(env) };
      return { router, readSetup: memoized(readSetup) };
    }),
  );
  const prepareReplay = ({
    client,
    config,
    env,
  }: AdvisorInput<RouterConfig>): Omit<RouterReplayInput, "scenario"> | undefined => {
    const { router, readSetup } = routers.find((one) => one.router.id === client.id) ?? {};
    const setup = readSetup?.(env);
    const models = router && resolveModels(router, router.routing.knownCatalogue, config.routing);
    return setup && typeof models === "object" ? { config, models, ...setup } : undefined;
  };
  return {
    stage: "requests",
    propose(history, input) {
      const { main_thread: level, routing_mode: mode } = input.config;
      const replay = prepareReplay(input);
      if (!replay || (level !== "off" && mode === "on") || !hasRoutedPrompt(history)) return [];
      const lower = `A lowered turn writes ${100 * OUTPUT_CUT.expected}% less, and a raised one that much more for each level`;
      return (level === "off" ? (["effort", "model"] as const) : [level]).map((main_thread) => ({
        values: { routing_mode: "on", main_thread },
        change: CHANGES[main_thread],
        caveat: CAVEAT,
        assumption: `${lower}${main_thread === "model" ? `. A weaker model needs ${100 * EXTRA_WORK.expected}% more requests` : ""}.`,
        obstacle: replay.models.router.routing.obstacle?.(input.env),
      }));
    },
    simulate(ledger, input, scenario) {
      const replay = prepareReplay(input);
      if (!replay) return ledger;
      return changeThreads(ledger, (thread, { prices }) =>
        thread.actor === "parent" && thread.steps.length > 0
          ? replayRouting(thread, { ...replay, scenario }, prices)
          : thread,
      );
    },
  };
}

/** Whether any logged prompt can be routed. Logs whose prompts are missing or masked have none. */
function hasRoutedPrompt(history: Ledger): boolean {
  return history.some(({ threads }) =>
    threads.some(
      ({ actor, steps }) =>
        actor === "parent" &&
        steps.some((step, index) => {
          const prompt = findPrompt(step, steps[index - 1]);
          return prompt && readRouteNote(prompt).basis === "route";
        }),
    ),
  );
}
