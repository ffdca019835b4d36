import { openLedger } from "../../analysis/ledger.ts";
import { isEmpty } from "../../changes/plan.ts";
import { requireValidConfig } from "../../config/problems.ts";
import { binaryProblem } from "../../doctor/hook.ts";
import { type Installation, listTriggers, wantsOwnFiles } from "../../install/installation.ts";
import { planOptimize, planUndo } from "../../install/optimize.ts";
import { LEVERS } from "../../levers/table.ts";
import { UserError, usageError } from "../../lib/errors.ts";
import { readAppliedLevers } from "../../store/applied.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { here } from "../context.ts";
import type { FlagValues } from "../flags.ts";
import { withMeter } from "../output.ts";
import { carryOut, type PlanFlags } from "../plan.ts";
import { isInteractive } from "../prompt.ts";
import { scopeOf } from "../scope.ts";
import { parseConfigFlags } from "../setup.ts";
import { parseAsked } from "./asked.ts";
import { decide, type Tried } from "./decide.ts";
import { explainUnapplied, showDecision, wordQuestion } from "./show.ts";

const LEVER_IDS = LEVERS.filter(({ load }) => load.advisor).map(({ id }) => id);
const LEVERS_FLAG = { type: "string", valueHint: "levers", repeats: true } as const;
const HOLDOUT_FLAG = {
  key: "holdout_percent",
  valueHint: "percent",
  description: "Leave this share of conversations alone, so that report can compare their cost",
};

export const optimizeCommand = defineCommand({
  name: "optimize",
  description: "Make the changes that lower your bill, after showing them and trying them offline",
  example: "optimize --dry-run",
  args: {
    only: {
      ...LEVERS_FLAG,
      valueHint: LEVER_IDS.join("|"),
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
    holdout: { type: "string", valueHint: HOLDOUT_FLAG.valueHint, description: HOLDOUT_FLAG.description },
    undo: { type: "boolean", description: "Put back what optimize changed" },
    "dry-run": FLAGS["dry-run"],
    yes: { ...FLAGS.yes, description: "Do not ask for confirmation. Needed without a terminal" },
    json: FLAGS.json,
  },
  async run(args, repeated) {
    const installation = await here("user");
    requireValidConfig(installation.project);
    await (args.undo ? undo : optimize)(installation, args, repeated);
    return 0;
  },
});

async function optimize(installation: Installation, flags: PlanFlags, given: FlagValues): Promise<void> {
  const { project, env } = installation;
  const selection = {
    only: parseLevers(given.only),
    with: parseLevers(given.with),
    without: parseLevers(given.without),
  };
  const asked = await parseAsked(given.set);
  const holdout = parseConfigFlags({ holdout: HOLDOUT_FLAG }, given).holdout_percent;
  if (!project.config.enabled) {
    throw new UserError("token-optimizer is switched off. First run: token-optimizer enable --scope user");
  }

  const scope = scopeOf({ "all-projects": true }, project.root);
  const { ledger } = await withMeter("Reading your past conversations", (progress) =>
    openLedger(project, scope, progress),
  );
  const config = { ...project.config, holdout_percent: holdout ?? project.config.holdout_percent };
  const decision = await decide({ ...installation, project: { ...project, config } }, ledger, selection, asked);
  const { advice, taken, dropped, consented } = decision;
  const earlier = readAppliedLevers(env);
  const plan = planOptimize(installation, {
    choices: taken.map(({ result, evidence, fixture, ...choice }) => choice),
    fixtures: Object.fromEntries(taken.flatMap(({ client, fixture }) => (fixture ? [[client, fixture]] : []))),
    consented,
    holdout,
  });
  if (holdout && taken.length + earlier.length === 0) plan.notes.push("No lever is applied, so there is no holdout.");
  const named = [...(selection.only ?? []), ...(selection.with ?? []), ...asked.map(({ lever }) => lever)];
  plan.notes.push(...explainUnapplied(decision, earlier, named));
  if (!flags.json) showDecision(decision, earlier);

  const lacksConsent = !isEmpty(plan) && !flags.yes && !flags["dry-run"] && (flags.json || !isInteractive());
  const trials = [...taken, ...dropped].map(({ lever, client, values, result, evidence }) => ({
    lever,
    client,
    values,
    result,
    evidence,
  }));
  await carryOut(
    plan,
    { ...flags, "dry-run": flags["dry-run"] || lacksConsent, question: wordQuestion(decision) },
    { ...advice, trials, applied_earlier: earlier },
    async () => (isEmpty(plan) ? [] : listNextSteps(await here("user"), taken)),
  );
  if (lacksConsent) throw usageError("optimize changes your own settings; pass --yes to go ahead");
}

async function undo(installation: Installation, flags: PlanFlags, given: FlagValues): Promise<void> {
  const stray = ["with", "set", "holdout"].find((flag) => given[flag]);
  if (stray) throw usageError(`--undo cannot take --${stray}; choose what to undo with --only or --without`);
  const [only, without] = [parseLevers(given.only), parseLevers(given.without)];
  const isChosen = (lever: string): boolean => (only?.includes(lever) ?? true) && !without?.includes(lever);
  const undone = readAppliedLevers(installation.env).filter(({ lever }) => isChosen(lever));
  const plan = planUndo(installation, (lever) => LEVER_IDS.includes(lever) && isChosen(lever));
  if (undone.length === 0 && isEmpty(plan))
    plan.notes.push(`optimize has applied ${only ? "none of these" : "no lever"}.`);
  const names = [...new Set(undone.map(({ lever }) => lever))].join(", ");
  await carryOut(plan, { ...flags, question: names ? `Undo ${names}?` : undefined }, { undone }, () =>
    names ? [`Undone: ${names}. New sessions are as before.`] : [],
  );
}

/** Reads each value as a list with commas. Undefined if the flag was not given. */
function parseLevers(given: string[] | undefined): string[] | undefined {
  const ids = given?.flatMap((value) => value.split(",")).map((id) => id.trim().toLowerCase().replaceAll("-", "_"));
  const unknown = ids?.find((id) => !LEVER_IDS.includes(id));
  if (unknown !== undefined) throw usageError(`there is no lever "${unknown}". The levers are ${LEVER_IDS.join(", ")}`);
  return ids;
}

function listNextSteps(installation: Installation, taken: Tried[]): string[] {
  const { installable, project, env } = installation;
  const clients = installable.filter(({ id }) => taken.some(({ client }) => client === id));
  const callsBinary = (client: (typeof clients)[number]): boolean =>
    listTriggers(installation, client, project.config).length > 0 ||
    wantsOwnFiles(installation, client, project.config);
  const problem = clients.some(callsBinary) && binaryProblem(env);
  return [
    ...(problem ? [`Note: ${problem.value}. To fix that, ${problem.fix}.`] : []),
    ...clients.flatMap((client) =>
      callsBinary(client) ? client.settings.nextSteps : `Start a new ${client.name} session.`,
    ),
    "To see what it saves, run: token-optimizer status",
    "To take it all back, run: token-optimizer optimize --undo",
  ];
}
