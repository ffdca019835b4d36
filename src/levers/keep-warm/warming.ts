/** The lever on a client that sends the pings itself, once a setting tells it to. */
import { type Check, ok, type SettingCheckContext, warning } from "../../core/check.ts";
import { type Client, nameClientKey } from "../../core/client.ts";
import { priceSavings } from "../../core/cost.ts";
import { changeThreads, type Ledger } from "../../core/ledger.ts";
import type { LeverTrial, TrialContext } from "../../core/lever-trial.ts";
import type { AdvisorInput, Observed, Proposal, Realised } from "../../ledger/advisor.ts";
import { fitAssumptions } from "../../ledger/replay/assumptions.ts";
import type { Policy } from "../../ledger/replay/policy.ts";
import { rewriteLedger, rewriteThread } from "../../ledger/replay/rewrite.ts";
import { memoized } from "../../lib/memoize.ts";
import { sum } from "../../lib/statistics.ts";
import type { Warming } from "./capability.ts";
import type { KeepWarmConfig } from "./config.ts";
import { describePings, listPings } from "./realised-saving.ts";
import { isPing, NO_PING } from "./replay.ts";

type WarmingInput = AdvisorInput<KeepWarmConfig>;

export function readMode(config: KeepWarmConfig, client: Client): string | undefined {
  return config[nameClientKey("warming", client)];
}

/** A choice that holds in every project blocks a proposal, whose worth is shown without it. */
export function decideWarming(warming: Warming, input: WarmingInput, isProposed: boolean): Policy {
  const { client, config, env, version } = input;
  const proposed = isProposed ? readMode(config, client) : undefined;
  const everywhere = warming.findChoice(undefined, env);
  const findMode = memoized((cwd: string | undefined) => {
    const choice = warming.findChoice(cwd, env);
    if (proposed && choice?.source === everywhere?.source) return proposed;
    return choice ? choice.mode : warming.findDefault?.(version);
  });
  return followModes(warming, findMode);
}

function followModes(warming: Warming, findMode: (cwd: string | undefined) => string | undefined): Policy {
  return (thread, conversation) => {
    const mode = findMode(conversation.cwd);
    const rules = mode === undefined ? undefined : warming.decide(mode, thread, conversation);
    return rules ?? (thread.asides.some(isPing) ? NO_PING : undefined);
  };
}

export function proposeWarming(warming: Warming, history: Ledger, input: WarmingInput): Proposal<KeepWarmConfig>[] {
  const { client, config, env, version, billing } = input;
  const choice = warming.findChoice(undefined, env);
  const present = choice ? choice.mode : warming.findDefault?.(version);
  // A log without its pings cannot show which of its hits another mode would lose.
  if (present && warming.hidesPings) return [];
  const wished = readMode(config, client);
  if (!wished && history.length === 0) return [];
  const modes = wished
    ? { [wished]: warming.recommended[wished] ?? `Keep the cache warm: ${wished}` }
    : warming.recommended;
  // The setting reaches every provider.
  const hasPlan =
    billing === "subscription" || (input.summaries ?? history).some(({ setup }) => setup.billing === "subscription");
  const caveat = [
    `${client.name} then sends billed requests while you are away, also when you do not come back.`,
    warming.hidesPings && "It logs none of them, so neither its own cost figure nor report counts them.",
    hasPlan && "On a subscription they count against your limits, and its terms may restrict automated use.",
  ];
  return Object.entries(modes)
    .filter(([mode]) => mode !== present)
    .map(([mode, change]) => {
      const values: Partial<KeepWarmConfig> = {};
      values[nameClientKey("warming", client)] = mode;
      return {
        values,
        change,
        caveat: caveat.filter(Boolean).join(" "),
        needsConsent: hasPlan,
        assumption: "The client keeps running in a pause, and the computer stays awake.",
        obstacle: choice && `${choice.source} decides that`,
        isReplaceable: choice?.isUserSetting,
      };
    });
}

export function estimateWarmingSaving(warming: Warming, observed: Observed, input: WarmingInput): Realised | undefined {
  const { after, written: [setting] = [], isLost } = observed;
  if (warming.hidesPings && isLost) return undefined;
  const billed = warming.hidesPings ? inferPings(after, decideWarming(warming, input, false)) : after;
  if (listPings(billed).length === 0) return undefined;
  const former =
    setting?.former === undefined ? warming.findDefault?.(input.version) : warming.readMode(setting.former);
  const without = rewriteLedger(
    billed,
    followModes(warming, () => former),
    fitAssumptions(billed, "expected"),
  );
  const evidence = describePings(billed, warming.hidesPings ? "inferred ping" : "ping");
  return { without, usd: sum(priceSavings(without, billed)), evidence };
}

/** Every ping that was due is charged, and the steps stay as they were billed, so a miss after one counts against it. */
function inferPings(ledger: Ledger, policy: Policy): Ledger {
  const assumptions = fitAssumptions(ledger, "expected");
  return changeThreads(ledger, (thread, conversation) => {
    const rules = policy(thread, conversation);
    const pings = rules
      ? rewriteThread(thread, rules, assumptions, conversation.prices).thread.asides.filter(isPing)
      : [];
    return pings.length > 0 ? { ...thread, asides: [...thread.asides, ...pings] } : thread;
  });
}

/** A ping refreshes the cache only if it starts as the request before it did. */
export async function planWarmingTrial({ client }: TrialContext<KeepWarmConfig>): Promise<LeverTrial | undefined> {
  const trial = (await client.load.warming?.())?.trial;
  if (!trial) return undefined;
  return {
    needs: { answers: [[trial.call]], standIns: { [nameClientKey("warming", client)]: trial.mode } },
    judge(_before, { main }) {
      const ping = main.find(({ body }) => JSON.stringify(body).includes(trial.mark));
      if (!ping) return { works: false, evidence: "no ping was sent in a pause" };
      const works = ["model", "tools", "system"].every((key) => Bun.deepEquals(ping.body[key], main[0].body[key]));
      return { works, evidence: `a ping was sent in a pause, with ${works ? "the conversation's" : "another"} prefix` };
    },
  };
}

export async function checkWarming({
  project,
  client,
  cwd,
  env,
}: SettingCheckContext<KeepWarmConfig>): Promise<Check[]> {
  const mode = readMode(project.config, client);
  const choice = mode && (await client.load.warming?.())?.findChoice(cwd, env);
  if (!choice) return [];
  if (choice.mode === mode) return [ok("keep_warm", mode)];
  return choice.isUserSetting ? [] : [warning("keep_warm", `${choice.source} decides that`, "none, if you meant it")];
}
