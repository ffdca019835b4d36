/** Prices one step less effort, as less output and so a smaller context. */
import { readModelKey } from "../../config/model-settings.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import type { Ledger, Thread } from "../../core/ledger.ts";
import { changeThreads } from "../../core/ledger.ts";
import { EFFORTS } from "../../core/model-settings.ts";
import type { Prices } from "../../core/prices.ts";
import type { Advisor } from "../../ledger/advisor.ts";
import { resizeContext } from "../../ledger/replay/resize.ts";
import { OUTPUT_CUT, proposeSetting } from "../../ledger/what-if.ts";

const LEVELS: readonly string[] = EFFORTS;
/** The highest level that every client's setting takes. */
const HIGHEST_SETTING = LEVELS.indexOf("xhigh");

export async function loadEffortAdvisor(clients: Client[]): Promise<Advisor<SharedConfig>> {
  const able = await loadCapabilities(clients, "modelSettings");
  return {
    stage: "content",
    propose(history, input) {
      const client = able.find(({ id }) => id === input.client.id);
      if (!client) return [];
      const usual = findUsualEffort(history) ?? client.modelSettings.defaultEffort;
      const lower = LEVELS[Math.min(HIGHEST_SETTING, LEVELS.indexOf(usual) - 1)];
      const chosen = client.modelSettings.findChosen("effort", input.env)?.value;
      if (!lower || LEVELS.slice(0, LEVELS.indexOf(lower)).includes(`${chosen}`)) return [];
      return proposeSetting("effort", lower, client, input, {
        change: `Lower the effort from ${usual} to ${lower}`,
        caveat: "Less reasoning may do worse work, and the logs cannot show that.",
        assumption: `It writes ${100 * OUTPUT_CUT.expected}% less (${100 * OUTPUT_CUT.low} to ${100 * OUTPUT_CUT.high}%) in as many requests.`,
      });
    },
    simulate(ledger, { client, config }, scenario) {
      const level = LEVELS.indexOf(readModelKey(config, "effort", client) ?? "");
      if (OUTPUT_CUT[scenario] === 0) return ledger;
      return changeThreads(ledger, (thread, { prices }) =>
        thread.actor === "parent" ? cutOutput(thread, level, OUTPUT_CUT[scenario], prices) : thread,
      );
    },
  };
}

/** The effort of the most requests in main conversations, where any names one. */
function findUsualEffort(history: Ledger): string | undefined {
  const counts = new Map<string, number>();
  for (const { actor, steps } of history.flatMap(({ threads }) => threads)) {
    for (const { effort } of actor === "parent" ? steps : []) {
      if (effort) counts.set(effort, (counts.get(effort) ?? 0) + 1);
    }
  }
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** Cuts a share of each request's output, unless the request was logged at the new level or below it. */
function cutOutput(thread: Thread, level: number, share: number, prices: Prices | undefined): Thread {
  const changes = new Map<number, number>();
  thread.steps.forEach(({ effort, tokens }, index) => {
    if (!effort || LEVELS.indexOf(effort) > level) changes.set(index, -share * tokens.output);
  });
  if (changes.size === 0) return thread;
  return { ...thread, steps: resizeContext(thread.steps, changes, prices, { isOutput: true }) };
}
