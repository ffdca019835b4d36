/** The lever on a client whose one side request is for a conversation's title. */
import { type Client, nameClientKey } from "../../core/client.ts";
import { priceSavings } from "../../core/cost.ts";
import { type Conversation, changeThreads, type Ledger } from "../../core/ledger.ts";
import type { LeverTrial, TrialContext, TrialRun } from "../../core/lever-trial.ts";
import type { Advisor } from "../../ledger/advisor.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { Titles } from "./capability.ts";
import type { SideRequestsConfig } from "./config.ts";

export function hasTitlesOff(config: SideRequestsConfig, client: Client): boolean {
  return config[nameClientKey("titles_off", client)] === true;
}

export function createTitlesAdvisor(
  titles: Titles,
): Required<Pick<Advisor<SideRequestsConfig>, "propose" | "simulate" | "estimateSaving">> {
  const hasTitle = ({ threads }: Conversation): boolean => threads.some(({ asides }) => asides.some(titles.isLogged));
  const dropTitles = (ledger: Ledger): Ledger =>
    changeThreads(ledger, (thread) =>
      thread.asides.some(titles.isLogged)
        ? { ...thread, asides: thread.asides.filter((one) => !titles.isLogged(one)) }
        : thread,
    );
  return {
    propose(_history, { client, env }) {
      const choice = titles.findChoice(env);
      if (choice?.isOn === false) return [];
      const values: Partial<SideRequestsConfig> = {};
      values[nameClientKey("titles_off", client)] = true;
      return [
        {
          values,
          change: "Switch off titles",
          caveat: "New conversations then have no title, unless you give them one.",
          assumption: titles.assumption,
          obstacle: choice && `${choice.source} switches them on`,
          isReplaceable: choice?.isUserSetting,
        },
      ];
    },
    simulate: (ledger, { client, config }) => (hasTitlesOff(config, client) ? dropTitles(ledger) : ledger),
    estimateSaving({ before, after }) {
      if (!before.some(hasTitle)) return undefined;
      const usdEach = sum(priceSavings(before, dropTitles(before))) / before.length;
      const conversations = after.filter((one) => !hasTitle(one)).length;
      const evidence = `${plural(conversations, "conversation")} of ${after.length} had no title, each priced at your earlier mean`;
      return { usd: conversations * usdEach, conversations, evidence };
    },
  };
}

export function planTitlesTrial({ client }: TrialContext<SideRequestsConfig>, titles: Titles): LeverTrial {
  const sends = ({ other }: TrialRun): boolean => other.some(titles.isRequest);
  return {
    // A run of one request can end before the title is asked for.
    needs: { answers: [[client.driver.readCall("README.md")]] },
    judge(before, after) {
      if (sends(after)) return { works: false, evidence: "a title was still asked for" };
      return sends(before) ? { works: true, evidence: "a title was asked for before, and no longer is" } : undefined;
    },
  };
}
