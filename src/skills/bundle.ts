/** A skill's bundled files (T3): the files beside a SKILL.md, and which of them the skill leads the model to. */

import { closeSync, openSync, readSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { attempt } from "../lib/errors.ts";
import { realPath, statPath, walkFiles } from "../lib/walk.ts";
import type { Skill } from "./capability.ts";
import type { AuditRequest } from "./context.ts";
import { explainWithholding } from "./privacy.ts";

export interface BundledFile {
  /** The path is relative to the skill's folder. */
  path: string;
  bytes: number;
  /** Undefined for a file that is not text or cannot be read. */
  tokens: number | undefined;
  referenced: boolean;
}

export const MAX_FILES = 2000;
/** A larger file is estimated from this much of its start. */
const SAMPLE_BYTES = 256 * 1024;
const NOT_BUNDLED = /^(\..*|node_modules|__pycache__|venv)$/;
const SCRIPT = /\.(py|[cm]?[jt]s|sh|bash|rb|ps1|pl)$/i;

export function listBundledPaths(request: AuditRequest, { folder, path }: Skill): string[] {
  if (!folder) return [];
  const realFolder = realPath(folder);
  const isLinked = (file: string): boolean => realPath(file) !== join(realFolder, relative(folder, file));
  const wanted = (file: string): boolean =>
    !NOT_BUNDLED.test(basename(file)) && !(isLinked(file) && explainWithholding(request, file));
  const enters = (inner: string): boolean => wanted(inner) && !statPath(join(inner, "SKILL.md"));
  return walkFiles(folder, enters)
    .filter((file) => file !== path && wanted(file))
    .take(MAX_FILES)
    .toArray();
}

export function measureBundle(request: AuditRequest, skill: Skill, estimate: (text: string) => number): BundledFile[] {
  const files = listBundledPaths(request, skill).map((path) => {
    const bytes = statPath(path)?.size ?? 0;
    const text = attempt(() => readTextStart(path, Math.min(bytes, SAMPLE_BYTES)));
    const tokens = text === undefined ? undefined : Math.round(estimate(text) * Math.max(1, bytes / SAMPLE_BYTES));
    return {
      text,
      file: { path: relative(skill.folder ?? "", path).replaceAll(sep, "/"), bytes, tokens, referenced: false },
    };
  });

  const reached = [{ text: `${skill.document.frontmatter?.text}\n${skill.document.body}`, isScript: false }];
  let waiting = files;
  for (const source of reached) {
    if (waiting.length === 0) break;
    const mentions = findMentions(source.text);
    for (const { file, text } of waiting) {
      file.referenced = listNames(file.path, source.isScript).some((name) =>
        /[^\w./-]/.test(name)
          ? source.text.includes(name) || source.text.includes(encodeURI(name))
          : mentions.has(name),
      );
      if (file.referenced && text) reached.push({ text, isScript: isScript(file.path) });
    }
    waiting = waiting.filter(({ file }) => !file.referenced);
  }
  return files.map(({ file }) => file);
}

export function isScript(path: string): boolean {
  return SCRIPT.test(path);
}

/** Returns undefined for a file that is not text. */
function readTextStart(path: string, length: number): string | undefined {
  const fd = openSync(path, "r");
  try {
    const buffer = Buffer.alloc(length);
    readSync(fd, buffer);
    return buffer.includes(0) || /\.pdf$/i.test(path)
      ? undefined
      : new TextDecoder().decode(buffer).replaceAll("\r\n", "\n");
  } finally {
    closeSync(fd);
  }
}

/** The last part of every word that could be a path. A folder keeps its slash. */
function findMentions(text: string): Set<string> {
  const mentions = new Set<string>();
  for (const word of text.match(/[\w./-]+/g) ?? []) {
    if (!word.includes(".") && !word.includes("/")) {
      mentions.add(word);
      continue;
    }
    const [last = "", folder] = word
      .replace(/\.{1,3}$/, "")
      .split("/")
      .reverse();
    if (last) for (const part of [last, ...last.split(".")]) mentions.add(part);
    if (folder !== undefined) mentions.add(`${last || folder}/`);
  }
  return mentions;
}

/**
 * Lists the names by which a file can be mentioned: its own, its folders', and in a script its name without the
 * extension.
 */
function listNames(path: string, fromScript: boolean): string[] {
  const [name = "", ...folders] = path.split("/").reverse();
  const stem = fromScript && isScript(name) ? [name.replace(SCRIPT, "")] : [];
  return [name, ...folders.map((folder) => `${folder}/`), ...stem];
}
