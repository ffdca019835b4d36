/** Agent definitions: Markdown with YAML frontmatter, or TOML. */
import { basename, isAbsolute, join, resolve } from "node:path";
import { isMarked, MARKER } from "../../changes/ownership.ts";
import { toYamlSource } from "../../config/edit.ts";
import type { Installable } from "../../core/client.ts";
import type { ModelValue } from "../../core/client-setup.ts";
import { attempt } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { filesIn, MAX_SETTINGS_BYTES } from "../../lib/settings-files.ts";
import { asText, type Env, type Fields, isFields } from "../../lib/values.ts";

export const READER = "platform-bulk-reader";

const FRONTMATTER = /^\uFEFF?---\r?\n([\s\S]*?\n)---/;

export interface AgentFile {
  path: string;
  name: string;
  model: string | undefined;
  ours: boolean;
  /** Why the client does not load the file, if it does not. */
  dead: string | undefined;
}

/** Returns the name of the file in which setup puts an agent's definition in a repository. */
export function nameAgentFile({ agents }: Installable, agent: string): string {
  const file = agent + agents.extension;
  // A name in a repository has slashes on every system. A profile's folder is absolute, and has the system's separator.
  return isAbsolute(agents.folder) ? join(agents.folder, file) : `${agents.folder}/${file}`;
}

/** Lists every agent definition that the client finds. Of two with the same name, the one that it uses comes first. */
export function listAgents({ agents }: Installable, root: string, env: Env): AgentFile[] {
  const glob = `**/*.${agents.extension.split(".").at(-1)}`;
  const paths = agents.listFolders(env).flatMap((folder) => filesIn(root, folder, glob));
  return paths.map((path) =>
    describeAgent(path, attempt(() => readText(resolve(root, path), MAX_SETTINGS_BYTES)) ?? ""),
  );
}

/** The marker goes inside the frontmatter: a line above it hides the agent from the client. */
export function renderMarkdownAgent(fields: Record<string, ModelValue | boolean>, body: string): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${spellYamlValue(value)}\n`);
  return `---\n# ${MARKER}\n${lines.join("")}---\n${body}`;
}

export function renderTomlAgent(fields: Record<string, ModelValue>, instructions: string): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return `# ${MARKER}\n${lines.join("")}developer_instructions = '''\n${instructions}'''\n`;
}

/** The name and model that a definition declares. A list of models counts as its first. */
function describeAgent(path: string, text: string): AgentFile {
  const source = path.endsWith(".toml") ? undefined : text.match(FRONTMATTER)?.[1];
  const parsed = attempt(() => (path.endsWith(".toml") ? Bun.TOML.parse(text) : source && Bun.YAML.parse(source)));
  // Clients forgive frontmatter that is not strict YAML, such as a colon in a description.
  const line = (key: string): unknown =>
    source?.match(new RegExp(`^${key}:[ \\t]*["']?([^"'\\r\\n]*)`, "m"))?.[1]?.trim();
  const fields: Fields = isFields(parsed) ? parsed : { name: line("name"), model: line("model") };
  return {
    path,
    name: asText(fields.name) ?? basename(path).replace(/(\.agent)?\.\w+$/, ""),
    model: asText([fields.model].flat()[0]),
    ours: isMarked(text),
    dead: (source ?? parsed) ? undefined : "it does not start with a readable definition",
  };
}

/** Replaces the definition's model line and nothing else. */
export function withModel(text: string, model: ModelValue): string {
  if (!FRONTMATTER.test(text)) return text.replace(/^model *=.*?(?=\r?$)/m, () => `model = ${JSON.stringify(model)}`);
  const line = /^model:[^\r\n]*(\r?\n[ \t]*- [^\r\n]*)*/m;
  return text.replace(FRONTMATTER, (head) => head.replace(line, () => `model: ${spellYamlValue(model)}`));
}

function spellYamlValue(value: ModelValue | boolean): string {
  return Array.isArray(value)
    ? `[${value.map((item) => (/[[\]]/.test(item) ? JSON.stringify(item) : item)).join(", ")}]`
    : toYamlSource(value);
}
