/**
 * Turns the forecast's plan into the changes to make: those that no choice of the user's blocks, and that work in the
 * client.
 */
import type { LeverSelection } from "../../analysis/forecast/client-plan.ts";
import { type Advice, type LeverRow, makePlan } from "../../analysis/forecast/plan.ts";
import type { ProfileSample } from "../../analysis/forecast/profiles.ts";
import { putSetting } from "../../changes/settings.ts";
import { detect } from "../../clients/shared/detect.ts";
import { SWITCHES_LABEL } from "../../core/check.ts";
import { type Configurable, isInstallable, loadCapabilities } from "../../core/client.ts";
import { AppliedRecord, type LeverChoice } from "../../install/applied-record.ts";
import { type Installation, openInstallation } from "../../install/installation.ts";
import { listWantedSettings } from "../../install/optimize.ts";
import { isServedByPolicy } from "../../install/policy-state.ts";
import { isFor } from "../../install/profiles.ts";
import type { Proposal } from "../../ledger/advisor.ts";
import type { Config } from "../../levers/table.ts";
import { UserError } from "../../lib/errors.ts";
import type { Fields } from "../../lib/values.ts";
import { type Confirmation, confirmLevers } from "../../probe/confirm.ts";
import { createProbeContext, probeChoice } from "../../probe/probe.ts";
import { showProgress } from "../output.ts";
import { type AskedSetting, proposeAsked } from "./asked.ts";

/** A lever of the plan, and what trying it showed. */
export type TriedChoice = LeverChoice & Confirmation & { fixture?: Fields };

export interface OptimizeDecision {
  /** The plan without the levers that were dropped. */
  advice: Advice;
  taken: TriedChoice[];
  dropped: TriedChoice[];
  /** The levers that were asked for with --with or --set, which is consent to replace the user's own values. */
  consented: string[];
}

/** Once a lever is dropped the plan is made again, because the others' settings and savings can depend on it. */
export async function decideChanges(
  installation: Installation,
  profiles: ProfileSample[],
  selection: LeverSelection,
  asked: AskedSetting[],
): Promise<OptimizeDecision> {
  const record = new AppliedRecord(installation);
  await requireModForHoldout(installation, record);
  const dropped: TriedChoice[] = [];
  const named = [...(selection.with ?? []), ...(selection.only ?? [])];

  const revise: LeverSelection["revise"] = (lever, input, propose) => {
    const client = installation.configurable.find(
      ({ id, home, profile }) => id === input.client.id && profile?.folder === home(input.env),
    );
    if (!client) return propose();
    const isThis = (one: LeverChoice): boolean => one.lever === lever && isFor(client, one);
    if (dropped.some(isThis)) return [];
    const own = asked.filter((one) => one.lever === lever);
    if (own.length > 0)
      return proposeAsked(own, input.client, propose(), hasSetting(installation, client, own)).filter(
        ({ values }) => !record.hasValues(client, values) || !record.entries.some(isThis),
      );
    if (record.entries.some((one) => isThis(one) && record.isStanding(one)))
      return propose().filter(({ needsConsent, isAddition }) => isAddition || (needsConsent && named.includes(lever)));
    return named.includes(lever) ? propose() : propose().map((proposal) => respectOwnChoice(record, client, proposal));
  };

  const outcomes = new Map<string, TriedChoice>();
  const identify = ({ lever, client, profile, values }: LeverChoice): string =>
    JSON.stringify([lever, client, profile, values]);
  const consented = [...(selection.with ?? []), ...asked.map(({ lever }) => lever)];
  const { project, configurable } = installation;
  for (;;) {
    const advice = await makePlan(profiles, { ...selection, with: consented, revise });
    const choices = advice.levers.filter(({ in_plan }) => in_plan).map(toChoice);
    for (const client of configurable) {
      const untried = choices.filter((one) => isFor(client, one) && !outcomes.has(identify(one)));
      const reaching = choices.filter((one) => one.client !== client.id || isFor(client, one));
      const before = record.readProfileConfig(client, project.config);
      const config: Config = Object.assign({}, before, ...reaching.map(({ values }) => values));
      const results = untried.length > 0 ? await tryChoices(installation, client, untried, config, consented) : [];
      for (const [index, choice] of untried.entries()) outcomes.set(identify(choice), results[index] as TriedChoice);
    }
    const tried = choices.flatMap((choice) => {
      const outcome = outcomes.get(identify(choice));
      return outcome ? { ...outcome, predicted: choice.predicted } : [];
    });
    const failed = tried.filter(({ result }) => result === "failed");
    if (failed.length === 0) return { advice, taken: tried, dropped, consented };
    dropped.push(...failed);
  }
}

/** A new holdout moves levers from the client's settings into the mod, so without the mod they would stop. */
async function requireModForHoldout(installation: Installation, record: AppliedRecord): Promise<void> {
  const { project, installers, configurable } = installation;
  for (const client of configurable.filter(({ load, profile }) => load.mod && !profile?.isMissing)) {
    const [former, config] = [record.readProfileConfig(client), record.readProfileConfig(client, project.config)];
    const moved = installers
      .filter(({ needsMod, worksWithoutMod }) => {
        const dependsOnMod = (one: Config): unknown => needsMod?.(one) && !worksWithoutMod?.(one);
        return dependsOnMod(config) && !dependsOnMod(former);
      })
      .map(({ lever }) => lever);
    const choices = record.entries.filter((one) => isFor(client, one) && moved.includes(one.lever));
    const tried = choices.length > 0 ? await tryChoices(installation, client, choices, config) : [];
    const failed = tried.find(({ result }) => result === "failed");
    if (failed) throw new UserError(`a holdout would stop ${failed.lever}: ${failed.evidence}. Nothing was changed`);
  }
}

/** Whether a lever would change this client, by a setting or through the mod, with the values that were asked for. */
function hasSetting(installation: Installation, client: Configurable, asked: AskedSetting[]): boolean {
  return asked.some(({ lever, key, value }) => {
    const config = { ...installation.project.config, [key]: value };
    const installer = installation.installers.find((one) => one.lever === lever);
    return (
      (client.load.mod && installer?.needsMod?.(config)) ||
      listWantedSettings(installation, client, lever, config).length > 0
    );
  });
}

function respectOwnChoice(record: AppliedRecord, client: Configurable, proposal: Proposal<Config>): Proposal<Config> {
  const key = record.findOwnChoice(client, proposal.values);
  return key && !proposal.obstacle
    ? { ...proposal, obstacle: `you have set ${key} in your config`, isReplaceable: true }
    : proposal;
}

function toChoice({ id, client, profile, change = id, values, in_plan: part }: LeverRow): LeverChoice {
  const isPriced = part && (part.saving_usd.low !== 0 || part.saving_usd.high !== 0);
  const predicted = isPriced && { usd_per_month: part.monthly_saving_usd, share_of_bill: part.share_of_bill };
  return { lever: id, client, profile, change, values, ...(predicted && { predicted }) };
}

/** Tries the choices, and returns one result for each, in order. `config` has all of the plan's values. */
async function tryChoices(
  installation: Installation,
  client: Configurable,
  choices: LeverChoice[],
  config: Config,
  consented: string[] = [],
): Promise<TriedChoice[]> {
  const env = client.profile?.env ?? installation.env;
  const obstacles = await Promise.all(
    choices.map((choice) => findObstacle(installation, client, choice, config, consented.includes(choice.lever))),
  );
  const open = choices.filter((_, index) => !obstacles[index]);
  const [[driven], detected] = await Promise.all([loadCapabilities([client], "driver"), detect(client, env)]);
  if (driven && detected) showProgress(`Trying the changes in ${client.name}, offline and in a scratch home...`);
  const evidence = driven
    ? `there is no ${client.executable} on PATH to try it in`
    : `${client.name} cannot be run offline`;
  const confirmations =
    driven && detected
      ? await confirmLevers(
          { client: driven, detected, env },
          open.map(({ profile, ...choice }) => choice),
          config,
        )
      : [];
  const context = createProbeContext(installation, showProgress);
  return Promise.all(
    choices.map(async (choice, index): Promise<TriedChoice> => {
      const obstacle = obstacles[index];
      if (obstacle) return { ...choice, result: "failed", evidence: obstacle };
      const { lever, values } = choice;
      const probed = isInstallable(client)
        ? await probeChoice(context, lever, { client, version: detected?.version, values, config })
        : undefined;
      return { ...choice, ...(probed ?? confirmations[open.indexOf(choice)] ?? { result: "unconfirmed", evidence }) };
    }),
  );
}

/** What in the user's own settings would leave a lever without effect. A scratch home cannot show that. */
async function findObstacle(
  { project, env, cwd }: Installation,
  client: Configurable,
  { lever }: LeverChoice,
  config: Config,
  mayReplace: boolean,
): Promise<string | undefined> {
  const sketch = await openInstallation(project, env);
  const installer = sketch.installers.find((one) => one.lever === lever);
  const [mod, own] = [await client.load.mod?.(), client.profile?.env ?? env];
  const needsMod =
    mod && installer?.needsMod?.(config) && !(installer.worksWithoutMod?.(config) && mod.findObstacle(own));
  const triggers = installer?.triggers?.(config, client) ?? [];
  if (
    isInstallable(client) &&
    (needsMod || triggers.length > 0) &&
    !(await isServedByPolicy(client, { triggers, mod: Boolean(needsMod) }, own))
  ) {
    const checks = client.settings.check({ root: project.root, cwd, env: own, entries: [] });
    const off = checks.find(({ status, label }) => status === "broken" && label === SWITCHES_LABEL);
    if (off) return `it needs hooks, which are switched off: ${off.value.replace(/^no: /, "")}`;
  }
  if (needsMod) return undefined;
  const wanted = mayReplace ? [] : listWantedSettings(sketch, client, lever, config);
  const [first] = wanted;
  const isBlocked = first && !wanted.some((setting) => putSetting(sketch, setting));
  return isBlocked ? `you have set ${first.path.join(".")} in ${first.file}` : undefined;
}
