import { join } from "node:path";
import { jsonLines } from "../../core/driver.ts";
import type { ClassifierClient } from "../../levers/router/capability.ts";
import { attempt } from "../../lib/errors.ts";
import { forEachRow } from "../../lib/json-lines.ts";
import { asFields, asText, dig } from "../../lib/values.ts";
import { writeScratchFile } from "../../lib/write.ts";
import { readCatalogueEntries } from "./catalogue.ts";
import { readCodexConfig } from "./config.ts";
import { codexDriver } from "./driver.ts";
import { tokensOf } from "./rows.ts";

const FEATURES_OFF = [
  "hooks",
  "shell_tool",
  "view_image",
  "goals",
  "apps",
  "plugins",
  "sleep_tool",
  "image_generation",
];
const SETTINGS = {
  project_doc_max_bytes: 0,
  "skills.include_instructions": false,
  include_permissions_instructions: false,
  include_environment_context: false,
  "agents.enabled": false,
  "tools.experimental_request_user_input.enabled": false,
  web_search: "disabled",
  notify: [],
};
/** No setting removes the last tools, since they come with the model's entry in the catalogue. */
const NO_TOOLS = {
  tool_mode: null,
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

export const codexClassifier: ClassifierClient = {
  executable: "codex",
  async args({ pair, instructions, schema, folder, transcript, env }) {
    const file = (name: string, text: string): string => {
      writeScratchFile(join(folder, name), text);
      return join(folder, name);
    };
    const entry = (await readCatalogueEntries(env)).find(({ slug }) => slug === pair.model);
    const provider = readProvider(transcript);
    const settings = {
      ...SETTINGS,
      ...Object.fromEntries(FEATURES_OFF.map((feature) => [`features.${feature}`, false])),
      ...(provider && { model_provider: provider }),
      model_reasoning_effort: pair.effort,
      model_instructions_file: file("instructions.md", instructions),
      model_catalog_json: file("models.json", JSON.stringify({ models: [{ ...entry, ...NO_TOOLS }] })),
    };
    const servers = Object.keys(asFields(readCodexConfig(env).mcp_servers)).map(
      (name) => `${JSON.stringify(name)}={enabled=false}`,
    );
    return [
      ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--model", pair.model],
      ...["--output-schema", file("schema.json", JSON.stringify(schema)), "--config", `mcp_servers={${servers}}`],
      ...Object.entries(settings).flatMap(([key, value]) => ["--config", `${key}=${JSON.stringify(value)}`]),
      "-",
    ];
  },
  read(finished) {
    const done = jsonLines(finished.stdout).findLast((event) => dig(event, "type") === "turn.completed");
    return { answer: codexDriver.task.answerOf(finished), tokens: tokensOf(dig(done, "usage")) };
  },
};

/**
 * Reads a thread's provider, since one started with `--oss` or a profile must not have its prompt sent to the default.
 */
function readProvider(transcript: string | undefined): string | undefined {
  let provider: string | undefined;
  const first = (row: unknown): boolean => {
    provider = asText(dig(row, "payload", "model_provider"));
    return false;
  };
  if (transcript) attempt(() => forEachRow(transcript, ['"session_meta"'], first));
  return provider;
}
