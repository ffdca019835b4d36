/**
 * Finding other hooks that see a read's result, and so may mask it. Claude Code and Codex give every post-tool hook the
 * original result, so an outline would bypass the mask. Copilot CLI chains them, but a mask that comes after ours
 * would get reshaped text that its patterns can miss. Whether a hook masks cannot be known, so each one counts.
 */
import { resolve } from "node:path";
import { isPostTool, listHookEntries } from "../../changes/hook-entries.ts";
import type { HookSearch, ReadKind } from "../../core/hooks.ts";
import { attempt } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { filesIn, MAX_SETTINGS_BYTES, readSettings } from "../../lib/settings-files.ts";
import { type Fields, isFields } from "../../lib/values.ts";
import { walkFiles } from "../../lib/walk.ts";

/** Every name under which a client matches hooks against a read. */
const TOOL_NAMES = { file: ["read", "view"], shell: ["bash", "shell", "powershell", "exec_command"] };
const MANIFESTS = [".", ".plugin", ".claude-plugin", ".codex-plugin", ".github/plugin"];
const LAUNCHERS_SEARCHED = 2;
/** Matches frontmatter more loosely than any client does. */
const FRONTMATTER = /^\s*---\s*\n([\s\S]*?)(?:\n---|$)/;

/** Finds the first of these settings, hook or Markdown files that has a hook which sees a read's result. */
export function findHookInFiles({ root, kinds }: HookSearch, files: string[]): string | undefined {
  return files.find((file) =>
    seesResults(file.endsWith(".md") ? readFrontmatter(resolve(root, file)) : readSettings(root, file), kinds),
  );
}

/**
 * Finds where a plugin has a hook that sees a read's result. `listing` is the plugin's row in a marketplace, which can
 * declare hooks too. `harmless` lists the hook files that are known not to mask.
 */
export function findHookInPlugin(
  search: HookSearch,
  folder: string,
  listing: Fields = {},
  harmless: string[] = [],
): string | undefined {
  const manifests = MANIFESTS.map((holder) => readSettings(folder, `${holder}/plugin.json`));
  const declared = [listing, ...manifests].flatMap(({ hooks }) => hooks ?? []);
  if (declared.some((hooks) => seesResults({ hooks }, search.kinds) || seesResults(hooks, search.kinds))) return folder;
  const named = declared.filter((path) => typeof path === "string");
  const files = ["hooks/hooks.json", "hooks.json", ...named].map((path) => resolve(folder, path));
  return findHookInFiles(search, [...files.filter((file) => !harmless.includes(file)), ...listDefinitionFiles(folder)]);
}

/** The skills, commands and agents under a folder. Their frontmatter can declare hooks. */
export function listDefinitionFiles(folder: string): string[] {
  return [
    ...filesIn("/", `${folder}/skills`, "*").map((skill) => `${skill}/SKILL.md`),
    ...["commands", "agents"].flatMap((kind) =>
      [...walkFiles(`${folder}/${kind}`)].filter((file) => file.endsWith(".md")),
    ),
  ];
}

/** Finds one of these flags among the client's arguments. The client is our parent process, or our shell's parent. */
export function findHookFlag(flags: RegExp): string | undefined {
  let pid = `${process.ppid}`;
  for (let depth = 0; depth < LAUNCHERS_SEARCHED; depth++) {
    const [parent = "", ...words] = attempt(() => describeProcess(pid)) ?? [];
    const flag = words.map((word) => word.match(flags)?.[0]).find(Boolean);
    if (flag) return `the client's ${flag} argument`;
    pid = parent;
  }
  return undefined;
}

/** Returns a process's parent id, followed by its arguments. */
function describeProcess(pid: string): string[] {
  if (process.platform !== "linux") {
    const { stdout } = Bun.spawnSync(["/bin/ps", "-ww", "-o", "ppid=,args=", "-p", pid]);
    return stdout.toString().trim().split(/\s+/);
  }
  const read = (name: string): string => readText(`/proc/${pid}/${name}`, MAX_SETTINGS_BYTES) ?? "";
  return [read("status").match(/^PPid:\s*(\d+)/m)?.[1] ?? "", ...read("cmdline").split("\0")];
}

/** Whether a document has a hook that sees these results. Any module counts, as its code can change any result. */
function seesResults(document: unknown, kinds: ReadKind[]): boolean {
  if (isFields(document) && document.modules) return true;
  const tools = kinds.flatMap((kind) => TOOL_NAMES[kind]);
  return listHookEntries(document).some(
    (entry) => isPostTool(entry) && entry.kind === "other" && matchesAny(entry.matcher ?? "", tools),
  );
}

/**
 * Matches more loosely than any client does. A matcher that is not a regular expression, such as `*`, matches
 * everything.
 */
function matchesAny(matcher: string, tools: string[]): boolean {
  const pattern = attempt(() => new RegExp(matcher.trim().replace(/\s*[,|]\s*/g, "|"), "i"));
  return !pattern || tools.some((tool) => pattern.test(tool));
}

/** Clients forgive frontmatter that is not strict YAML, so one that names the event but does not parse counts too. */
function readFrontmatter(path: string): unknown {
  const source = attempt(() => readText(path, MAX_SETTINGS_BYTES))?.match(FRONTMATTER)?.[1] ?? "";
  if (!/PostToolUse/i.test(source)) return undefined;
  return attempt(() => Bun.YAML.parse(source)) ?? { hooks: { PostToolUse: [{}] } };
}
