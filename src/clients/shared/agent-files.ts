/** Agent definitions: Markdown with YAML frontmatter, or TOML. */
import readerText from "../../../assets/agents/reader.md" with { type: "text" };
import { MARKER } from "../../changes/ownership.ts";
import { yamlSource } from "../../config/edit.ts";
import type { Lifecycle, ModelValue } from "../../core/lifecycle.ts";
import { attempt } from "../../lib/errors.ts";
import { asText, type Fields, isFields } from "../../lib/values.ts";

export const READER = "platform-bulk-reader";
export const COORDINATOR = "platform-coordinator";
export const ROUTING_SKILL = "token-optimizer-routing";
export const READER_INSTRUCTIONS: string = readerText;
export const READER_DESCRIPTION =
  "Read-only worker on a cheap model. Give it one question about large files; it answers briefly, with line ranges";

const FRONTMATTER = /^\uFEFF?---\r?\n([\s\S]*?\n)---/;

export function agentFiles({ readerFile, coordinatorFile }: Lifecycle): string[] {
  return coordinatorFile ? [readerFile, coordinatorFile] : [readerFile];
}

export function routingSkillFile({ skillFolder }: Lifecycle): string | undefined {
  return skillFolder && `${skillFolder}/${ROUTING_SKILL}/SKILL.md`;
}

/** The marker goes inside the frontmatter: a line above it hides the agent from the client. */
export function markdownAgent(fields: Record<string, ModelValue | boolean>, body: string): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${yamlValue(value)}\n`);
  return `---\n# ${MARKER}\n${lines.join("")}---\n${body}`;
}

export function tomlAgent(fields: Record<string, ModelValue>, instructions: string): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return `# ${MARKER}\n${lines.join("")}developer_instructions = '''\n${instructions}'''\n`;
}

/** The name and model that a definition declares. A list of models counts as its first. */
export function describeAgent(path: string, text: string): { name?: string; model?: string; readable: boolean } {
  const source = path.endsWith(".toml") ? undefined : text.match(FRONTMATTER)?.[1];
  const parsed = attempt(() => (path.endsWith(".toml") ? Bun.TOML.parse(text) : source && Bun.YAML.parse(source)));
  // Clients forgive frontmatter that is not strict YAML, such as a colon in a description.
  const line = (key: string): unknown =>
    source?.match(new RegExp(`^${key}:[ \\t]*["']?([^"'\\r\\n]*)`, "m"))?.[1]?.trim();
  const fields: Fields = isFields(parsed) ? parsed : { name: line("name"), model: line("model") };
  return { name: asText(fields.name), model: asText([fields.model].flat()[0]), readable: Boolean(source ?? parsed) };
}

/** Replaces the definition's model line and nothing else. */
export function withModel(text: string, model: ModelValue): string {
  if (!FRONTMATTER.test(text)) return text.replace(/^model *=.*?(?=\r?$)/m, () => `model = ${JSON.stringify(model)}`);
  const line = /^model:[^\r\n]*(\r?\n[ \t]*- [^\r\n]*)*/m;
  return text.replace(FRONTMATTER, (head) => head.replace(line, () => `model: ${yamlValue(model)}`));
}

function yamlValue(value: ModelValue | boolean): string {
  return Array.isArray(value)
    ? `[${value.map((item) => (/[[\]]/.test(item) ? JSON.stringify(item) : item)).join(", ")}]`
    : yamlSource(value);
}
