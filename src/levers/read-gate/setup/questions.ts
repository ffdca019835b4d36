/** How the user chooses the mode and the worker's model: with flags of `setup`, or in the wizard. */
import { detect } from "../../../clients/shared/detect.ts";
import type { Dialogue, InterviewContext, RunFlag } from "../../../core/desired.ts";
import { spellFlags } from "../../../lib/text.ts";
import type { GateConfig } from "../config.ts";
import { holdsBack, MODES, type Mode } from "../mode.ts";
import { chooseWorkerModel, findModelProblem } from "./choose-model.ts";
import { findProbeTarget } from "./probe.ts";

const MODE_MEANINGS: Record<Mode, string> = {
  audit: "Only log it. Nothing changes for the model",
  advisory: "Only count it toward the conversation's total of reading",
  redirect: "Refuse it once, and suggest a part of the file or a cheaper model. Asking again gets the file",
  outline: "Give the model a map of the file first, so that it reads only what it needs",
  off: "Do nothing, and log nothing",
};

const OFFERED_MODES: Mode[] = ["audit", "redirect", "outline"];

export const GATE_RUN_FLAGS: Record<string, RunFlag> = {
  mode: {
    choices: MODES,
    valueHint: MODES.join("|"),
    description: "Default: as it is, or audit. redirect and outline run the probe first",
    legend: { title: "MODES: what happens when the model asks for a large file", meanings: MODE_MEANINGS },
  },
  model: { valueHint: "id", description: "The worker's model. Default: as it is, or the client's cheapest" },
};

export async function askAboutGate(
  { client, config, env, advised }: InterviewContext<GateConfig>,
  { say, showMeanings, ask, choose }: Dialogue,
): Promise<string[]> {
  const detected = await detect(client, env);
  say("The worker is a cheaper model that can read large files for your main one.");
  const model = await ask(
    `Worker model? (${client.agents.models.join(" / ")}, or another id)`,
    chooseWorkerModel(client, config, undefined, detected?.version),
    (typed) => findModelProblem(client, typed),
  );

  const obstacle = await findProbeTarget(client, detected, model, env);
  if (typeof obstacle === "string") {
    say(`Only audit, which logs large reads and changes nothing, is on offer: ${obstacle}.`);
    return ["--model", model];
  }
  say("What should happen when the model asks for a large file?");
  showMeanings(Object.fromEntries(OFFERED_MODES.map((mode) => [mode, MODE_MEANINGS[mode]])));
  const { mode: advisedMode, ...thresholds } = advised;
  const usual = holdsBack(config.mode) ? config.mode : "audit";
  const mode = await choose("Mode?", OFFERED_MODES, MODES.find((known) => known === advisedMode) ?? usual);
  return spellFlags({ model, mode, ...(holdsBack(mode) && thresholds) });
}
