import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOOK_CLIENTS } from "../../src/clients/table.ts";
import { loadCapabilities } from "../../src/core/client.ts";
import { decideRoute } from "../../src/levers/router/decide.ts";
import { resolveModels } from "../../src/levers/router/models.ts";
import { readSignals } from "../../src/levers/router/prompt/signals.ts";
import { parseConfig } from "../../src/project/repository.ts";
import { gated } from "./repo.ts";

export const ROUTERS = Object.fromEntries(
  (await loadCapabilities(HOOK_CLIENTS, "routing")).map((one) => [one.id, one]),
);

/** Long enough for the classifier, and ordinary work to the rules. */
export const LONG = `The importer should cope with supplier sheets. ${"Some have a title above the header. ".repeat(8)}`;

export const step = (id, role = "explorer", work = "read_only") => ({ id, role, work });
export const verdict = (work, assignments = [], rest = {}) => ({
  work,
  sensitive: false,
  confidence: 0.9,
  assignments,
  ...rest,
});
export const namesIn = (text) => [...new Set(text?.match(/route_[0-9a-f]{8}_\w+/g))];

export function decide(prompt, { client = "codex", yaml = "", ...facts } = {}) {
  const router = ROUTERS[client];
  const config = parseConfig(yaml).config.routing;
  const others = client === "codex" && { "gpt-6.3-astra": ["low"], "gpt-5.6-sol": ["high"] };
  const models = resolveModels(router, { ...router.routing.knownCatalogue, ...others }, config);
  return decideRoute({ signals: readSignals(prompt), models, config, pin: undefined, retryEscalations: 0, ...facts });
}

/** One conversation with the compiled hook, as Claude Code would have it. */
export class Thread {
  turns = 0;

  constructor(config = "", mode = "on") {
    this.repo = gated(`routing_mode: ${mode}\n${config}`);
  }

  /** Puts a `claude` on PATH that gives the classifier this answer, or runs this script. */
  classifierSays(answer, script = "") {
    const result = typeof answer === "string" ? answer : JSON.stringify(answer);
    const reply = { type: "result", result, usage: { input_tokens: 1000, output_tokens: 100 } };
    writeFileSync(join(this.repo.home, "reply"), JSON.stringify(reply));
    const program = `#!/bin/sh\nPATH=/usr/bin:/bin\ncat > "$HOME/asked"\n${script}\ncat "$HOME/reply"\n`;
    writeFileSync(join(this.repo.bin, "claude"), program, { mode: 0o755 });
    return this;
  }

  payload = (event, fields) => ({
    hook_event_name: event,
    session_id: "thread",
    prompt_id: `turn-${this.turns}`,
    cwd: this.repo.root,
    ...fields,
  });

  /** What the model is told. The whole reply is in `last`. */
  event(event, fields, options) {
    this.last = this.repo.reply(this.payload(event, fields), options);
    return this.last?.hookSpecificOutput.additionalContext;
  }

  say(prompt, fields = {}, options = {}) {
    this.turns++;
    return this.event("UserPromptSubmit", { prompt, ...fields }, options);
  }

  spawnPayload = (description, input = {}, fields = {}) =>
    this.payload("PreToolUse", {
      tool_name: "Agent",
      tool_use_id: `call-${++this.repo.calls}`,
      tool_input: { description, prompt: "Look around.", ...input },
      ...fields,
    });

  /** The routed pair, the reason for a denial, or undefined for a spawn that is left alone. */
  spawn(...args) {
    const { updatedInput, permissionDecisionReason } =
      this.repo.reply(this.spawnPayload(...args))?.hookSpecificOutput ?? {};
    return updatedInput ? `${updatedInput.model}/${updatedInput.effort}` : permissionDecisionReason;
  }

  status = () => this.repo.runJson("route status --client claude").threads[0];
}
