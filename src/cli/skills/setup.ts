import { join } from "node:path";
import { messageOf, usageError } from "../../lib/errors.ts";
import { dig } from "../../lib/values.ts";
import { statPath } from "../../lib/walk.ts";
import { type Answers, HARNESSES, SKILL_CLIENTS } from "../../skills/answers.ts";
import { type AuditContext, DEFAULT_USAGE } from "../../skills/context.ts";
import { deriveAnswers, detectSetup } from "../../skills/detect.ts";
import { buildDetectionSections } from "../../skills/pages/setup.ts";
import { defineCommand, FLAGS, parseChoice } from "../command.ts";
import { printJson, say, withMeter } from "../output.ts";
import { printPage } from "../page.ts";
import { ask, choose, confirm, isInteractive } from "../prompt.ts";
import {
  COMMON_FLAGS,
  LIMIT_FLAGS,
  openContextFromArgs,
  parseAmount,
  parseCharacterLimit,
  parseFlags,
  USAGE_FLAGS,
} from "./options.ts";
import { openSaved, USER_FLAG } from "./saved.ts";

const UNKNOWN_HARNESS = "This harness cannot be inspected, so its limits are not known and none is assumed.";

export const setupCommand = defineCommand({
  name: "skills setup",
  description: "Detect your client's limits, measure your usage, and save both for the other commands",
  example: "skills setup -y",
  args: {
    yes: { ...FLAGS.yes, description: "Accept everything that was detected" },
    ...USER_FLAG,
    harness: {
      type: "string",
      valueHint: HARNESSES.join("|"),
      description: "other: one that cannot be inspected, so you are asked",
    },
    probe: { type: "boolean", description: "Capture a listing offline, even if one is recorded" },
    "no-probe": { type: "boolean", description: "Do not capture one, even if none is recorded" },
    "dry-run": FLAGS["dry-run"],
    ...USAGE_FLAGS,
    ...LIMIT_FLAGS,
    ...COMMON_FLAGS,
  },
  async run(args) {
    const named = SKILL_CLIENTS.find(
      ({ name }) => name.replaceAll(" ", "-").toLowerCase() === args.harness?.toLowerCase(),
    );
    const other = parseChoice("harness", named?.id ?? args.harness, HARNESSES) === "other";
    const context = await openContextFromArgs(args, { useSaved: false });
    const { path, earlier, save } = openSaved(context, args.user);
    const asks = !args.yes && !args["dry-run"];
    if (asks && !isInteractive()) {
      const advice = other
        ? "give its limits with --budget-chars and --max-desc-chars, and pass -y"
        : "pass -y to accept what is detected, or --dry-run to see it";
      throw usageError(`skills setup has questions and there is no terminal to ask on: ${advice}`);
    }
    const probe = dig(args, "probe") === false ? "never" : args.probe ? "always" : "if needed";
    const detected = other
      ? undefined
      : await withMeter("Reading past conversations", (progress) => detectSetup(context, probe, progress));
    if (!args.json && detected)
      printPage({
        title: "Skills setup",
        subtitle: "only counts and skill names are kept",
        sections: buildDetectionSections(detected, context.host),
      });
    if (!args.json) say(other ? UNKNOWN_HARNESS : "");

    const given = parseFlags(args);
    const found: Answers = detected ? deriveAnswers(detected, context.host) : { harness: "other" };
    const told = asks && other ? await askLimits(given) : {};
    const usage =
      asks && (other || (await choose("Keep these usage figures?", ["yes", "no"], "yes")) === "no")
        ? await askUsage({ ...found, ...given }, context)
        : {};
    const answers = { ...found, ...given, ...told, ...usage, calibration: earlier.calibration };
    const saved = !args["dry-run"] && (!asks || (await confirm(`Save to ${path}?`)));
    if (saved) save(answers);

    if (args.json) printJson({ path, saved, detected, settings: answers });
    else {
      say(
        saved
          ? `Saved in ${path}${args.user ? "" : ". It describes your own usage, so git is told to leave it out."}`
          : "Nothing was saved.",
      );
      const theirs = [join(context.root, ".tokc.json"), join(context.host.home(context.env), "tokc.json")].filter(
        statPath,
      );
      for (const file of theirs) say(`${file} is tokc's, and is neither read nor changed.`, "dim");
    }
    return 0;
  },
});

async function askLimits(given: Answers): Promise<Answers> {
  const question = async (words: string): Promise<number | "none" | undefined> => {
    const read = (answer: string): number | "none" | undefined =>
      /^unknown$/i.test(answer) ? undefined : parseCharacterLimit("The answer", answer.replace(/^no?$/i, "none"));
    return askFor(`${words} (a number of characters / none / unknown)`, "unknown", read);
  };
  return {
    budget_chars: given.budget_chars ?? (await question("Does it cap the whole skill listing?")),
    max_desc_chars: given.max_desc_chars ?? (await question("Does it cap each description?")),
  };
}

async function askUsage(known: Answers, { model }: AuditContext): Promise<Answers> {
  const figure = (words: string, key: keyof typeof DEFAULT_USAGE, least = 0): Promise<number> =>
    askFor(words, `${known[key] ?? DEFAULT_USAGE[key]}`, (answer) => parseAmount("The answer", answer, least));
  return {
    model: await ask("Which model?", known.model ?? model.value),
    sessions: await figure("Conversations a month?", "sessions"),
    requests: await figure("Requests a conversation?", "requests", 1),
    ...(!known.measured && { invocations: await figure("Invocations of each skill a month?", "invocations") }),
  };
}

/** Asks until `read` takes the answer without throwing. */
async function askFor<T>(question: string, fallback: string, read: (answer: string) => T): Promise<T> {
  const objection = (answer: string): string | undefined => {
    try {
      read(answer);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  return read(await ask(question, fallback, objection));
}
