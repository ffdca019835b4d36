/** The other text that goes with every request: instruction files, their imports, rules, and agents' descriptions. */

import { dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { attempt } from "../../../lib/errors.ts";
import { ancestors, isAtOrUnder } from "../../../lib/files.ts";
import { findCheckout, findMainWorktree } from "../../../lib/git.ts";
import { homeOf } from "../../../lib/home.ts";
import { findByFolder } from "../../../lib/paths.ts";
import { asText, dig } from "../../../lib/values.ts";
import { realPath, statPath, walkFiles } from "../../../lib/walk.ts";
import { extractProse } from "../../../outline/markdown-parts.ts";
import type { AlwaysOnText, SkillDocument } from "../../../skills/capability.ts";
import { MANAGED_FOLDER } from "../managed.ts";
import { listSkillRoots } from "./discover.ts";
import { isConditional, isOn, readDocument } from "./document.ts";
import { classifyInstructions } from "./folders.ts";
import { listEnabledPlugins, listPluginParts } from "./plugins.ts";
import { type ListingSettings, readListingSetting, readVariable } from "./settings.ts";

interface InstructionFile extends Omit<AlwaysOnText, "text"> {
  /** The user's own files may import from anywhere. */
  trusted: boolean;
  /** The folder inside which a project's file may import without approval, if it is not the current one. */
  project?: string;
}

const MAX_HOPS = 4;
const MEMORY_LINES = 200;
const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const COPILOT_RULES = join(".github", "instructions");
const AGENTS_FILES = ["AGENTS.md", ".claude/AGENTS.md"];

export function listAlwaysOnText(settings: ListingSettings, paths: string[]): AlwaysOnText[] {
  const { cwd, env, state, layers } = settings;
  const isExcluded = picomatch(layers.flatMap(({ values }) => values.claudeMdExcludes ?? []).filter(Boolean), {
    dot: true,
  });
  const mayLeave = dig(findByFolder(state.projects, cwd), "hasClaudeMdExternalIncludesApproved") === true;
  const found = new Map<string, AlwaysOnText>();

  const visit = ({ trusted, project = cwd, ...file }: InstructionFile, hops: number): void => {
    const earlier = found.get(realPath(file.path));
    if (earlier && (!earlier.unless || file.unless)) return;
    const document = attempt(() => readDocument(file.path));
    if (!document || document.body.includes("\0")) {
      found.set(realPath(file.path), { ...file, text: undefined, unless: "unreadable, over 1 MB or not UTF-8" });
      return;
    }
    const unless =
      file.unless ??
      (isExcluded(file.path) ? "claudeMdExcludes names it" : undefined) ??
      (file.kind === "rule" && isScoped(file.path, document) ? "only once a file in its paths is touched" : undefined);
    const lines = stripComments(document.body);
    const text = lines
      .filter((line) => line !== undefined)
      .join("\n")
      .trim();
    // A file that is loaded only on a condition is examined only if the user named it.
    const isExamined = !unless || (paths.length > 0 && hops === 0);
    const source = isExamined ? { body: lines.join("\n"), bodyLine: document.bodyLine } : undefined;
    found.set(realPath(file.path), { ...file, text, unless, source });
    if (unless || hops === MAX_HOPS) return;
    const namedBy = trusted ? undefined : (file.namedBy ?? findCheckout(dirname(file.path)));
    for (const path of findImports(text, dirname(file.path), homeOf(env))) {
      const allowed = trusted || mayLeave || isAtOrUnder(project, path);
      const unless = allowed ? undefined : "only once you approve outside imports";
      visit({ kind: "import", path, trusted, project, namedBy, unless }, hops + 1);
    }
  };
  for (const file of paths.length > 0 ? listNamedFiles(settings, paths) : listInstructionFiles(settings))
    visit(file, 0);
  return [...found.values(), ...(paths.length > 0 ? [] : [...readMemory(settings), ...listAgents(settings)])];
}

/**
 * Lists the files that the user named, each as it would load in its own project. A folder counts only if it holds
 * rules.
 */
function listNamedFiles({ cwd, home }: ListingSettings, paths: string[]): InstructionFile[] {
  return paths
    .map((given) => resolve(cwd, given))
    .flatMap((path) => {
      if (!statPath(path)?.isDirectory()) return [path];
      const holdsRules = classifyInstructions(join(path, "any.md"), home) || path.endsWith(COPILOT_RULES);
      return holdsRules ? listMarkdownFiles(path) : [];
    })
    .flatMap((path) => {
      const kind = classifyInstructions(path, home);
      return kind ? [{ kind, path, trusted: isAtOrUnder(home, path), project: findCheckout(dirname(path)) }] : [];
    });
}

/** Whether a rule applies only to some files. Copilot's rules use `applyTo` where Claude Code's use `paths`. */
function isScoped(path: string, document: SkillDocument): boolean {
  const isCopilots = path.includes(COPILOT_RULES);
  return isConditional(isCopilots ? { ...document, fields: { paths: document.fields.applyTo } } : document);
}

function listInstructionFiles({ cwd, home }: ListingSettings): InstructionFile[] {
  const files = (paths: string[], trusted: boolean, unless?: string): InstructionFile[] =>
    paths.filter(statPath).map((path) => ({ kind: "instructions", path, trusted, unless }));
  const rules = (folder: string, trusted: boolean): InstructionFile[] =>
    listMarkdownFiles(join(folder, "rules")).map((path) => ({ kind: "rule", path, trusted }));
  const folders = ancestors(cwd).reverse();
  const named = (names: string[]): string[] => folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const user = join(home, "CLAUDE.md");
  const project = files(named(CLAUDE_FILES), false).filter(({ path }) => realPath(path) !== realPath(user));
  return [
    ...files([join(MANAGED_FOLDER, "CLAUDE.md"), user], true),
    ...rules(home, true),
    ...project,
    ...folders.flatMap((folder) => rules(join(folder, ".claude"), false)),
    ...files(
      named(AGENTS_FILES),
      false,
      project.length > 0 ? "other clients only, since there is a CLAUDE.md" : undefined,
    ),
  ];
}

/** Splits a body into lines. A line of a standalone comment, which the client does not send, becomes undefined. */
function stripComments(body: string): (string | undefined)[] {
  const [lines, prose] = [body.split("\n"), extractProse(body)];
  let inside = false;
  const kept = lines.map((line, row) => {
    if (!inside && !/^ {0,3}<!--/.test(prose[row] ?? "")) return line;
    const end = line.indexOf("-->");
    inside = end < 0;
    return inside || !line.slice(end + 3).trim() ? undefined : line.slice(end + 3);
  });
  return inside ? lines : kept;
}

function findImports(text: string, folder: string, home: string): string[] {
  return [
    ...extractProse(text)
      .join("\n")
      .matchAll(/(?:^|\s)@((?:\\ |[^\s#])+)/g),
  ].flatMap(([, written = ""]) => {
    const path = resolve(
      folder,
      written.replaceAll("\\ ", " ").replace(/^~(?=\/)/, () => home),
    );
    return [path, path.replace(/[.,;:!?)]{1,9}$/, "")].find((one) => statPath(one)?.isFile()) ?? [];
  });
}

/** The start of the notes that the client keeps for a repository. */
function readMemory(settings: ListingSettings): AlwaysOnText[] {
  const checkout = findCheckout(settings.cwd);
  const slug = (findMainWorktree(checkout) ?? checkout).replace(/[^a-z\d]/gi, "-");
  const path = join(settings.home, "projects", slug, "memory", "MEMORY.md");
  const text = attempt(() => readDocument(path).body.split("\n", MEMORY_LINES).join("\n").trim());
  const off =
    readListingSetting(settings, "autoMemoryEnabled")?.value === false ||
    isOn(readVariable(settings, "CLAUDE_CODE_DISABLE_AUTO_MEMORY")?.value);
  return text ? [{ kind: "memory", path, text, unless: off ? "auto memory is off" : undefined }] : [];
}

/** Unlike a skill, a project's agent wins over the user's agent of the same name. */
function listAgents(settings: ListingSettings): AlwaysOnText[] {
  const roots = listSkillRoots(settings).toSorted((a, b) => Number(a.source === "user") - Number(b.source === "user"));
  const places = [
    ...roots.map(({ folder }) => ({ prefix: "", place: join(folder, "agents") })),
    ...listEnabledPlugins(settings, []).flatMap((plugin) =>
      listPluginParts(plugin, "agents").map((place) => ({ prefix: `${plugin.name}:`, place })),
    ),
  ];
  const found = new Map<string, AlwaysOnText>();
  for (const { prefix, place } of places) {
    for (const path of place.endsWith(".md") ? [place] : listMarkdownFiles(place)) {
      const { name, description, tools } = attempt(() => readDocument(path).fields) ?? {};
      if (!asText(name) || !asText(description) || found.has(prefix + name)) continue;
      const text = `- ${prefix}${name}: ${description} (Tools: ${[tools ?? "All tools"].flat().filter(asText).join(", ")})`;
      found.set(prefix + name, { kind: "agent", path, text });
    }
  }
  return [...found.values()];
}

function listMarkdownFiles(folder: string): string[] {
  return [...walkFiles(folder)].filter((path) => path.endsWith(".md"));
}
