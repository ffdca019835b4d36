import { requireValidConfig } from "../../config/problems.ts";
import { composeNotices } from "../../levers/router/advice.ts";
import { verifyModels } from "../../levers/router/catalogue.ts";
import { buildLogLine, consultClassifier } from "../../levers/router/classifier.ts";
import { decideRoute } from "../../levers/router/decide.ts";
import { resolveModels, spellPair } from "../../levers/router/models.ts";
import { readSignals } from "../../levers/router/prompt/signals.ts";
import { UserError, usageError } from "../../lib/errors.ts";
import { readStdin } from "../../lib/stdin.ts";
import { openProject } from "../../project/open.ts";
import { appendLog } from "../../store/log.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { printJson, printLabelled, say } from "../output.ts";
import { CLIENT_FLAG, selectRouters } from "./routers.ts";

const LABEL_WIDTH = 12;

export const explainCommand = defineCommand({
  name: "route explain",
  description: "Show the route that a prompt would get at the start of a thread, and why. Needs no setup",
  example: 'route explain "Fix the typo in README.md"',
  args: {
    prompt: { type: "positional", required: false, description: "The prompt. Default: stdin" },
    smart: { type: "boolean", description: "Ask the classifier where the hook would: one call with your account" },
    client: CLIENT_FLAG,
    config: FLAGS.config,
    json: FLAGS.json,
  },
  async run(args) {
    const project = openProject(process.cwd(), args.config);
    requireValidConfig(project);
    const config = project.config.routing;
    const [router] = await selectRouters(args.client, project);
    const prompt = args.prompt ?? (process.stdin.isTTY ? "" : (await readStdin("the prompt")).trimEnd());
    if (prompt.trim() === "") throw usageError("give a prompt to explain, on stdin or as an argument");

    const verified = await verifyModels(router, project, Bun.env);
    const models =
      typeof verified === "string" ? resolveModels(router, router.routing.knownCatalogue, config) : verified;
    if (typeof models === "string") throw new UserError(`${verified}, so the hook keeps all work in the parent`);
    const facts = { signals: readSignals(prompt), models, config, pin: undefined, retryEscalations: 0 };
    const ruled = decideRoute(facts);
    const asked = args.smart && ruled.open ? await consultClassifier(prompt, facts, undefined, Bun.env) : undefined;
    if (asked && project.configPath)
      appendLog(project, { client: router.id, conversation: "explain" }, buildLogLine(asked));
    const decision = asked ? decideRoute({ ...facts, verdict: asked.verdict }) : ruled;

    const { route, work, profile, pin, reasons, budget, children, errors, uncertain, correction } = decision;
    const pair = pin ?? profile;
    const classifier = asked ? "asked" : ruled.open ? "would be asked; pass --smart" : "not needed";
    const notes = composeNotices(decision, router, undefined);
    if (typeof verified === "string")
      notes.push(`These ids are assumed: ${verified}. The hook would keep the work in the parent.`);
    if (args.json) {
      const chosen = { model: pair?.model, effort: pair?.effort, tier: profile?.tier };
      const checks = { classifier, models_verified: models === verified, errors, notes };
      printJson({
        client: router.id,
        route,
        work,
        ...chosen,
        reasons,
        uncertain,
        correction,
        pin,
        budget,
        assignments: children,
        ...checks,
      });
    } else {
      printLabelled("route", work ? `${route} (${work})` : route, LABEL_WIDTH, "bold");
      if (pair) printLabelled(pin ? "pin" : "profile", `${spellPair(pair)} on ${router.name}`, LABEL_WIDTH);
      printLabelled("reasons", reasons.join(", "), LABEL_WIDTH);
      printLabelled("classifier", classifier, LABEL_WIDTH);
      printLabelled("children", `${children.length} authorised, of a budget of ${budget}`, LABEL_WIDTH);
      for (const child of children) say(`  ${child.role} on ${spellPair(child)}`);
      for (const note of notes) say(note, errors.includes(note) ? "red" : "dim");
    }
    return errors.length > 0 ? 1 : 0;
  },
});
