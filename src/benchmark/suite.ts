/** A manifest and its tasks, from the binary or from a user's folder. */

import { existsSync, lstatSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { record_fields as RECORD_FIELDS } from "../../assets/benchmark/manifest.json";
import { UserError } from "../lib/errors.ts";
import { isAtOrUnder, readBytes, realTarget } from "../lib/files.ts";
import { explainPrivacy, findLinkOwners, findRepository, hasConsent } from "../lib/links.ts";
import { parseVersioned } from "../lib/versioned-json.ts";
import { ARM_IDS, type ArmId } from "./arms.ts";
import { type Criteria, CriteriaSchema } from "./criteria.ts";

export interface Suite {
  arms: ArmId[];
  runs: number;
  randomize: boolean;
  fields: string[];
  tasks: Task[];
}

export interface Task {
  id: string;
  family: string;
  prompt: string;
  /** All that goes into the workspace: task.md and the evidence. */
  files: Record<string, Uint8Array>;
  criteria: Criteria;
}

/** A suite's files, by their names relative to its manifest. */
interface SuiteFiles {
  read(name: string): Uint8Array | undefined;
  list(folder: string): string[];
}

const Name = Type.String({ pattern: "^\\w[\\w.-]*$" });
const ManifestSchema = Type.Object({
  arms: Type.Optional(Type.Array(Type.Union([Name, Type.Object({ id: Name })]), { minItems: 1 })),
  runs_per_arm: Type.Optional(Type.Integer({ minimum: 1, maximum: 100 })),
  randomize_order: Type.Optional(Type.Boolean()),
  record_fields: Type.Optional(Type.Array(Type.String())),
  tasks: Type.Array(Type.Object({ id: Name, family: Type.String() }), { minItems: 1 }),
});

/** The fields without which a benchmark cannot be resumed. */
const KEY_FIELDS = ["task_id", "arm", "run_index"];
const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** The size limit of a task, which is passed to the client as one argument. */
const MAX_TASK_BYTES = 24 * 1024;

/** Loads a suite, or the embedded one if there is no path. */
export async function loadSuite(manifestPath: string | undefined, allowOutside?: string): Promise<Suite> {
  const shelf =
    manifestPath === undefined
      ? await openEmbeddedSuite()
      : openSuiteFolder(dirname(resolve(manifestPath)), allowOutside);
  const name = basename(manifestPath ?? "manifest.json");
  const manifest = readJson(shelf, name, ManifestSchema);
  const { runs_per_arm: runs = 3, randomize_order: randomize = true, record_fields: fields = RECORD_FIELDS } = manifest;
  const missing = KEY_FIELDS.find((field) => !fields.includes(field));
  if (missing) throw new UserError(`${name}: record_fields must include ${missing}`);
  if (fields.includes("total_tokens")) {
    throw new UserError(
      `${name}: record_fields cannot have total_tokens, because the four units have different prices`,
    );
  }
  const twice = manifest.tasks.find(({ id }, index) => manifest.tasks.findIndex((other) => other.id === id) < index);
  if (twice) throw new UserError(`${name}: two tasks have the id ${twice.id}`);

  const arms = (manifest.arms ?? ARM_IDS).map((arm) => {
    const id = typeof arm === "string" ? arm : arm.id;
    const known = ARM_IDS.find((one) => one === id.toLowerCase());
    if (!known) throw new UserError(`${name}: unknown arm ${id}; use ${ARM_IDS.join(", ")}`);
    return known;
  });
  const tasks = manifest.tasks.map(({ id, family }) => ({ id, family, ...readTask(shelf, id) }));
  return { arms: [...new Set(arms)], runs, randomize, fields, tasks };
}

function readTask(shelf: SuiteFiles, id: string): Omit<Task, "id" | "family"> {
  const folder = [id, `fixtures/${id}`, `tasks/${id}`].find((place) => shelf.read(`${place}/task.md`));
  const task = folder && shelf.read(`${folder}/task.md`);
  if (!task) throw new UserError(`${id}/task.md does not exist beside the manifest`);
  if (task.length > MAX_TASK_BYTES)
    throw new UserError(`${folder}/task.md is over the limit of ${MAX_TASK_BYTES} bytes`);
  const evidence = shelf
    .list(`${folder}/evidence`)
    .map((name) => [`evidence/${name}`, shelf.read(`${folder}/evidence/${name}`)]);
  return {
    prompt: new TextDecoder().decode(task),
    files: { "task.md": task, ...Object.fromEntries(evidence) },
    criteria: readJson(shelf, `${folder}/criteria.json`, CriteriaSchema),
  };
}

function readJson<T extends TSchema>(shelf: SuiteFiles, name: string, schema: T): Static<T> {
  const bytes = shelf.read(name);
  if (!bytes) throw new UserError(`${name} does not exist`);
  return parseVersioned(name, new TextDecoder().decode(bytes), { schema });
}

async function openEmbeddedSuite(): Promise<SuiteFiles> {
  const files = (await import("./embedded.ts")).readEmbeddedSuite();
  return {
    read: (name) => (name in files ? Buffer.from(files[name] ?? "") : undefined),
    list: (folder) =>
      Object.keys(files).flatMap((name) => (name.startsWith(`${folder}/`) ? name.slice(folder.length + 1) : [])),
  };
}

/** Evidence is sent to a provider, so a link may lead only to a tracked file of the suite, and never to criteria. */
function openSuiteFolder(root: string, allowOutside: string | undefined): SuiteFiles {
  const checkLinks = (name: string): void => {
    const path = join(root, name);
    const [suite, target] = [realTarget(root), realTarget(path)];
    const isCriteria =
      basename(target) === "criteria.json" && lstatSync(path).isSymbolicLink() && name.includes("/evidence/");
    if (isCriteria)
      throw new UserError(
        `${name} is a link to ${target}, which is not evidence but a task's answers; remove the link`,
      );
    if (hasConsent(target, allowOutside)) return;
    if (!isAtOrUnder(suite, target)) {
      throw new UserError(
        `${name} is a link to ${target}, which is not evidence; to use it, pass --allow-outside with that path`,
      );
    }
    if (!statSync(target).isFile()) return;
    const isLinked = target !== join(suite, name);
    for (const repository of [...findLinkOwners(root), ...(isLinked ? [findRepository(suite) ?? suite] : [])]) {
      const cause = explainPrivacy({ repository, target });
      if (cause) throw new UserError(`${name} leads to ${cause}`);
    }
  };
  return {
    read(name) {
      if (!existsSync(join(root, name))) return undefined;
      checkLinks(name);
      return readBytes(join(root, name), MAX_FILE_BYTES);
    },
    list(folder) {
      const cwd = join(root, folder);
      if (!existsSync(cwd)) return [];
      checkLinks(folder);
      const names = [...new Bun.Glob("**").scanSync({ cwd, dot: true, onlyFiles: false })];
      const files = names.filter((name) => statSync(join(cwd, name), { throwIfNoEntry: false })?.isFile());
      return files.map((name) => name.replaceAll(sep, "/")).sort();
    },
  };
}
