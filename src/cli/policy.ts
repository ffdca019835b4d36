import { resolve } from "node:path";
import { planExport } from "../analysis/forecast/export-plan.ts";
import { addRanges } from "../analysis/forecast/range.ts";
import { loadFromLevers, withLedger } from "../analysis/ledger.ts";
import { chooseForTeam, type LeftOut, listMembers, type TeamMember } from "../analysis/policy/choose.ts";
import { DELIVERY_WORDS, writeGuide } from "../analysis/policy/guide.ts";
import { loadInstallable } from "../clients/installable.ts";
import { estimatedUsd } from "../core/figure.ts";
import { SYSTEMS, THIS_SYSTEM } from "../core/organisation.ts";
import { loadInstallers } from "../install/installation.ts";
import { PolicyFolder, type PolicyLever } from "../install/policy.ts";
import { UserError, usageError } from "../lib/errors.ts";
import { plural } from "../lib/text.ts";
import { openUser } from "../project/user.ts";
import { defineCommand, FLAGS, parseChoice } from "./command.ts";
import { checkMergeFlags, mergeGiven } from "./exports.ts";
import type { FlagValues } from "./flags.ts";
import { messages, printAligned, printHeading, printParagraph, say, withMeter } from "./output.ts";
import { applyWithConsent, type PlanFlags } from "./plan.ts";
import { HOLDOUT_FLAG, LEVER_IDS, LEVERS_FLAG, parseHoldout, parseLevers } from "./plan-flags.ts";
import { parseScope } from "./scope.ts";

export const policyCommand = defineCommand({
  name: "policy",
  description: "Write a team's plan as managed settings, for an administrator to install",
  example: "policy --out policy --merge exports",
  args: {
    out: { type: "string", valueHint: "folder", description: "Where the files go. Nothing else is changed" },
    merge: { type: "boolean", description: "Plan for the exports that follow, in place of this machine's logs" },
    into: {
      type: "string",
      valueHint: "file",
      repeats: true,
      description: "A policy file that you have already. Its copy in the folder gets the changes",
    },
    with: { ...LEVERS_FLAG, description: "Take these even if they save little or can lower quality" },
    without: { ...LEVERS_FLAG, description: "Leave these out, or take them out of the folder's policy" },
    holdout: HOLDOUT_FLAG,
    system: { type: "string", valueHint: SYSTEMS.join("|"), description: "The machines' system. Default: this one's" },
    undo: { type: "boolean", description: "Take the policy out of the folder's files" },
    "dry-run": FLAGS["dry-run"],
    json: FLAGS.json,
  },
  takesFiles: true,
  async run(args, given) {
    if (!args.out) throw usageError("name the folder to write to: policy --out DIR --merge exports");
    const stray = args.undo && ["merge", "with", "without", "holdout", "system"].find((flag) => given[flag]);
    if (stray) throw usageError(`--undo cannot take --${stray}`);
    checkMergeFlags("policy", args);
    const clients = (await loadInstallable()).filter(({ settings }) => settings.policy);
    const folder = new PolicyFolder(resolve(args.out), clients, given.into ?? []);
    const flags = { ...args, yes: true };
    if (!args.undo) await writePolicy(folder, args._, flags, given);
    else if (!folder.earlier)
      throw new UserError(`${args.out} holds no policy to undo; give --out the folder that policy wrote`);
    else {
      await applyWithConsent(folder.finish(), flags, { undone: folder.earlier.levers }, () => [
        "On every machine, install the changed files again and delete the deleted ones.",
      ]);
    }
    return 0;
  },
});

async function writePolicy(folder: PolicyFolder, paths: string[], flags: PlanFlags, given: FlagValues): Promise<void> {
  const { earlier, clients } = folder;
  const [installers, rollouts] = await Promise.all([loadInstallers(), loadFromLevers("rollout")]);
  const [named, without] = [parseLevers(given.with) ?? [], parseLevers(given.without) ?? []];
  const personal = LEVER_IDS.filter((id) => !rollouts[id]);
  const refused = named.find((id) => personal.includes(id) || without.includes(id));
  if (refused) {
    const why = personal.includes(refused)
      ? "fitted to each person, who applies it with optimize"
      : "both asked for and left out";
    throw usageError(`${refused} is ${why}`);
  }
  const holdout = parseHoldout(given) ?? earlier?.holdout_percent ?? 0;
  const system = parseChoice("system", given.system?.[0] ?? earlier?.system, SYSTEMS) ?? THIS_SYSTEM;

  const members = (await readMembers(paths)).filter(({ client }) => clients.some(({ id }) => id === client));
  if (!members.some(({ priced }) => priced)) {
    const source = paths.length > 0 ? "no export has a plan from this release" : "this machine has no conversations";
    throw new UserError(
      `${source} for ${clients.map(({ name }) => name).join(" or ")}, so no saving can be estimated; pass your team's recent exports with --merge`,
    );
  }
  const { levers, leftOut, monthlyUsd } = chooseForTeam(members, {
    ...{ clients, installers, rollouts, with: named, without, holdout },
    standing: earlier?.levers ?? [],
    now: new Date(),
    findConflict: (client, settings) => folder.findConflict(client, settings),
  });
  const others = folder.listOwnLevers(installers);
  const reached = [...new Set([...levers.map(({ entry }) => entry.client), ...others.map(({ client }) => client.id)])];
  const pluginClients = reached.filter(
    (id) =>
      levers.some(({ entry, delivery }) => entry.client === id && delivery === "plugin") ||
      others.some(({ client, needsMod }) => client.id === id && needsMod) ||
      // Any managed setting makes the client skip some hooks of a person's own copy of the mod.
      members.some(({ priced }) => priced?.client === id && priced.uses_mod),
  );
  const policy = { levers, clients: reached, pluginClients, holdout, system };
  if (reached.length > 0) folder.put(policy, installers, writeGuide(policy, clients));

  const summary = {
    people: new Set(members.map(({ name }) => name)).size,
    without_plan: [...new Set(members.filter(({ priced }) => !priced).map(({ name }) => name))],
    monthly_bill_usd: monthlyUsd,
    monthly_saving_usd: addRanges(levers.flatMap(({ entry }) => entry.predicted?.usd_per_month ?? [])),
    levers: levers.map(({ entry: { former, ...entry }, delivery }) => ({ ...entry, delivery })),
    left_out: leftOut,
    personal,
    holdout_percent: holdout,
    system,
  };
  const plan = folder.finish();
  if (summary.without_plan.length > 0)
    messages.warn(
      `Nothing is known of the machines of ${summary.without_plan.join(", ")}, so no setting is written for their clients. Have them export again with this release.`,
    );
  if (!flags.json) printChoice(levers, leftOut, summary);
  await applyWithConsent(plan, flags, summary, () =>
    reached.length > 0 ? ["POLICY.md there says where each file goes."] : [],
  );
}

/** Reads the team's members from exports. Without any, this machine's user stands for the team. */
async function readMembers(paths: string[]): Promise<TeamMember[]> {
  const project = openUser(Bun.env);
  if (paths.length > 0)
    return listMembers((await mergeGiven({ _: paths }, project, await loadFromLevers("report"), "offers")).people);
  const scope = parseScope({ "all-projects": true }, project.root);
  const plan = await withMeter("Replaying past conversations", (progress) =>
    withLedger(project, scope, progress, (ledger) => planExport(ledger, project, scope)),
  );
  return listMembers([{ name: "you", plans: [plan], spend: [] }]);
}

function printChoice(
  levers: PolicyLever[],
  leftOut: LeftOut[],
  summary: { people: number; monthly_saving_usd: { expected: number }; personal: string[] },
): void {
  const people = plural(summary.people, "person", "people");
  const saving = estimatedUsd(summary.monthly_saving_usd.expected);
  printParagraph(
    levers.length > 0
      ? `This policy would save ${saving} a month for ${people}.`
      : `No value pays for ${people} together.`,
    "bold",
  );
  if (levers.length > 0) {
    printAligned(
      ["lever", "client", "change", "how", ">a month"],
      levers.map(({ entry, delivery }) => [
        entry.lever,
        entry.client,
        entry.change,
        DELIVERY_WORDS[delivery],
        estimatedUsd(entry.predicted?.usd_per_month.expected),
      ]),
    );
  }
  printHeading("Left to each person");
  for (const [why, rows] of Map.groupBy(leftOut, (row) => row.why))
    printParagraph(`${rows.map(({ lever, client }) => `${lever} on ${client}`).join(", ")}: ${why}.`);
  printParagraph(`${summary.personal.join(", ")}: fitted to each person by token-optimizer optimize.`);
  say();
}
