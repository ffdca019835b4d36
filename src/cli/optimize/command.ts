import { resolve } from "node:path";
import { loadProfiles, openPlanSource } from "../../analysis/forecast/profiles.ts";
import { withLedger } from "../../analysis/ledger.ts";
import { isEmpty } from "../../changes/plan.ts";
import { requireValidConfig } from "../../config/problems.ts";
import { checkMissingProfile } from "../../doctor/drift.ts";
import { listBinaryCallers } from "../../install/callers.ts";
import type { Installation } from "../../install/installation.ts";
import { planOptimize, planUndo } from "../../install/optimize.ts";
import { isFor } from "../../install/profiles.ts";
import { UserError, usageError } from "../../lib/errors.ts";
import { isSamePath } from "../../lib/files.ts";
import { openUser } from "../../project/user.ts";
import { isSameLever, listAppliedLevers } from "../../store/applied.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { openCurrentInstallation } from "../context.ts";
import type { FlagValues } from "../flags.ts";
import { withMeter } from "../output.ts";
import { applyWithConsent, type PlanFlags } from "../plan.ts";
import {
  BILLING_FLAG,
  HOLDOUT_FLAG,
  LEVER_IDS,
  LEVERS_FLAG,
  parseHoldout,
  parseLevers,
  parsePlanFlags,
} from "../plan-flags.ts";
import { isInteractive } from "../prompt.ts";
import { parseScope, SCOPE_FLAGS } from "../scope.ts";
import { parseAsked } from "./asked.ts";
import { decideChanges, type TriedChoice } from "./decide.ts";
import { addOffered, listOfferedChoices, makeOffers, OFFERED_IDS } from "./offers.ts";
import { explainUnapplied, showDecision, wordQuestion } from "./show.ts";

const APPLICABLE = [...LEVER_IDS, ...OFFERED_IDS];
export const optimizeCommand = defineCommand({
  name: "optimize",
  description: "Make the changes that lower your bill, after showing them and trying them offline",
  example: "optimize --dry-run",
  args: {
    only: {
      ...LEVERS_FLAG,
      valueHint: APPLICABLE.join("|"),
      description: "Apply or undo only these levers, with commas between them",
    },
    with: {
      ...LEVERS_FLAG,
      description: "Apply these too, even if they are not recommended, can lower quality or replace a value of yours",
    },
    without: { ...LEVERS_FLAG, description: "Leave these out" },
    set: {
      type: "string",
      valueHint: "key=value",
      repeats: true,
      description: "Ask for a lever's setting, by its key in the config",
    },
    since: {
      ...SCOPE_FLAGS.since,
      description: "Plan from this day's conversations on, as 2026-12-01, or the last days', as 30d",
    },
    billing: BILLING_FLAG,
    holdout: HOLDOUT_FLAG,
    undo: { type: "boolean", description: "Put back what optimize changed" },
    profile: {
      type: "string",
      valueHint: "folder",
      description: "With --undo: only in this folder of a client's. Default: in all",
    },
    "dry-run": FLAGS["dry-run"],
    yes: { ...FLAGS.yes, description: "Do not ask for confirmation. Needed without a terminal" },
    json: FLAGS.json,
  },
  async run(args, repeated) {
    const installation = await openCurrentInstallation("user");
    requireValidConfig(openUser(Bun.env));
    if (args.undo) return undo(installation, args, repeated);
    if (args.profile !== undefined)
      throw usageError(
        "--profile works only with --undo; to plan for another profile, set the client's variable, such as CLAUDE_CONFIG_DIR",
      );
    await optimize(installation, args, repeated);
    return 0;
  },
});

async function optimize(installation: Installation, flags: PlanFlags, given: FlagValues): Promise<void> {
  const { project } = installation;
  const { selection, billing } = parsePlanFlags(given, APPLICABLE);
  const asked = await parseAsked(given.set);
  const holdout = parseHoldout(given);
  if (!project.config.enabled) {
    throw new UserError("token-optimizer is switched off. First run: token-optimizer enable --scope user");
  }
  const { only, without = [] } = selection;
  const asksMore = selection.with || asked.length > 0 || holdout !== undefined;
  if (only?.every((id) => OFFERED_IDS.includes(id)) && !asksMore) return addOffered(installation, only, flags);

  const scope = parseScope({ "all-projects": true, since: given.since?.[0] }, project.root);
  const config = { ...project.config, holdout_percent: holdout ?? project.config.holdout_percent };
  const wanted = [...(selection.with ?? []), ...asked.map(({ lever }) => lever)];
  const request = { config, env: installation.env, selection: { ...selection, with: wanted }, billing };
  const profiles = await withMeter("Reading your past conversations", (progress) =>
    withLedger(project, scope, progress, (ledger) => loadProfiles(openPlanSource(ledger, scope), request)),
  );
  const decision = await decideChanges(
    { ...installation, project: { ...project, config } },
    profiles,
    selection,
    asked,
  );
  const { advice, taken, dropped, consented } = decision;
  const earlier = listAppliedLevers(installation.record);
  const named = [...(only ?? []), ...wanted];
  const offered = await listOfferedChoices(installation, named);
  const plan = planOptimize(installation, {
    choices: [...taken.map(({ result, evidence, fixture, ...choice }) => choice), ...offered],
    fixtures: Object.fromEntries(taken.flatMap(({ client, fixture }) => (fixture ? [[client, fixture]] : []))),
    consented,
    named,
    holdout,
  });
  if (holdout && taken.length + earlier.length === 0) plan.notes.push("No lever is applied, so there is no holdout.");
  for (const client of holdout ? installation.configurable : []) {
    if (!client.hooks && [...taken, ...earlier].some((one) => isFor(client, one)))
      plan.notes.push(`${client.name} has no holdout: its levers are settings, which every conversation gets.`);
  }
  plan.notes.push(
    ...explainUnapplied(
      decision,
      earlier,
      named.filter((id) => !offered.some(({ lever }) => lever === id)),
    ),
  );
  if (!flags.json) showDecision(decision, earlier);

  const lacksConsent = !isEmpty(plan) && !flags.yes && !flags["dry-run"] && (flags.json || !isInteractive());
  const trials = [...taken, ...dropped].map(({ lever, client, profile, values, result, evidence }) => ({
    lever,
    client,
    profile,
    values,
    result,
    evidence,
  }));
  const callsBinary = listBinaryCallers(installation).length > 0;
  await applyWithConsent(
    plan,
    { ...flags, "dry-run": flags["dry-run"] || lacksConsent, question: wordQuestion(decision), callsBinary },
    { ...advice, trials, applied_earlier: earlier },
    async () => (isEmpty(plan) ? [] : listNextSteps(await openCurrentInstallation("user"), taken)),
  );
  if (lacksConsent) throw usageError("optimize changes your own settings; pass --yes to go ahead");
  const unmentioned = OFFERED_IDS.filter((id) => !named.includes(id) && !without.includes(id));
  if (!flags.json && !only) await makeOffers(unmentioned, !isEmpty(plan) && !flags.yes && !flags["dry-run"]);
}

/** Returns the exit code, which is 1 if a lever stays because its profile's folder was not found. */
async function undo(
  installation: Installation,
  flags: PlanFlags & { profile?: string },
  given: FlagValues,
): Promise<number> {
  const { record, configurable } = installation;
  const stray = ["with", "set", "holdout", "since", "billing"].find((flag) => given[flag]);
  if (stray) throw usageError(`--undo cannot take --${stray}; choose what to undo with --only or --without`);
  const [only, without] = [parseLevers(given.only, APPLICABLE), parseLevers(given.without, APPLICABLE)];
  const isChosen = (lever: string): boolean => (only?.includes(lever) ?? true) && !without?.includes(lever);
  const folder = flags.profile === undefined ? undefined : resolve(flags.profile);
  const known = [...new Set(record.profiles.flatMap((profile) => profile.folder ?? []))];
  if (folder && !known.some((one) => isSamePath(one, folder)))
    throw usageError(`nothing is set up in ${folder}${known.length > 0 ? `, only in ${known.join(" and ")}` : ""}`);
  const applied = listAppliedLevers(record);
  const plan = planUndo(installation, (lever) => APPLICABLE.includes(lever) && isChosen(lever), folder);
  const { undone = [], kept = [] } = Object.groupBy(applied, (entry) =>
    record.levers.some((one) => isSameLever(one, entry)) ? "kept" : "undone",
  );
  const missed = configurable.filter(
    (client) => !folder && client.profile?.isMissing && kept.some((one) => isFor(client, one) && isChosen(one.lever)),
  );
  for (const { value, fix } of missed.flatMap(checkMissingProfile))
    plan.notes.push(`Not undone: ${value}. To finish: ${fix}`);
  if (undone.length + missed.length === 0 && isEmpty(plan))
    plan.notes.push(`optimize has applied ${only ? "none of these" : "no lever"}.`);
  const names = [...new Set(undone.map(({ lever }) => lever))].join(", ");
  const exception = plan.preserved.length > 0 ? ", except for what was preserved" : "";
  await applyWithConsent(plan, { ...flags, question: names ? `Undo ${names}?` : undefined }, { undone }, () =>
    names
      ? [`Undone: ${names}. New sessions ${folder || missed.length > 0 ? "there " : ""}are as before${exception}.`]
      : [],
  );
  return missed.length > 0 ? 1 : 0;
}

function listNextSteps(installation: Installation, taken: TriedChoice[]): string[] {
  const clients = installation.configurable.filter((client) => taken.some((one) => isFor(client, one)));
  const callers = listBinaryCallers(installation);
  return [
    ...clients.flatMap(
      (client) => callers.find((one) => one === client)?.settings.nextSteps ?? `Start a new ${client.name} session.`,
    ),
    "To see what it saves, run: token-optimizer status",
    "To take it all back, run: token-optimizer optimize --undo",
  ];
}
