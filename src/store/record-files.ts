/**
 * How a record is stored. The user's is one file of version 2, and is migrated from version 1. A repository's is
 * committed and shared with teammates on other releases, so it keeps the files of version 1.
 */
import { dirname, isAbsolute, join } from "node:path";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { DATA_DIR } from "../core/project.ts";
import { findFormerHome, RECORD_NAME, userRecordsFolder } from "../core/user-scope.ts";
import { attempt } from "../lib/errors.ts";
import { isSamePath, realTarget } from "../lib/files.ts";
import { expandHome, homeOf, movePath, shortenHome } from "../lib/home.ts";
import { parseJson } from "../lib/json.ts";
import { sha256 } from "../lib/text.ts";
import { asFields, type Env } from "../lib/values.ts";
import { parseVersioned } from "../lib/versioned-json.ts";
import {
  createRecord,
  type InstallRecord,
  isVacant,
  keepBoth,
  listPaths,
  mapPaths,
  RecordSchema,
} from "./install-record.ts";
import { MANIFEST_NAME, parseManifest, renderManifest } from "./manifest.ts";

export const RECEIPT = `${DATA_DIR}/${RECORD_NAME}`;
export const MANIFEST = `${DATA_DIR}/${MANIFEST_NAME}`;
export const APPLIED_NAME = "applied.json";

/** This file exists only while a plan is being applied. It has the hashes of the unfinished record. */
const PENDING_NAME = `${MANIFEST_NAME}.pending`;
const SETTINGS_NAME = "settings.json";
const REMEDY = "restore the file or delete it";

export type ReadFile = (name: string) => string | undefined;

/** A file's name and text, in the order of writing. Without a text, the file is deleted. */
export type StoredFile = [name: string, text: string | undefined];

export interface RecordStore {
  read(readFile: ReadFile): InstallRecord;
  render(record: InstallRecord): StoredFile[];
  /** The folders that hold the record's files, innermost first. */
  folders: string[];
}

const { created, blanks, config, settings, levers } = RecordSchema.properties;
const version = Type.Literal(1);
const Texts = Type.Array(Type.String());
const ReceiptV1 = Type.Object({
  version,
  clients: Texts,
  only_levers: Type.Optional(Type.Record(Type.String(), Texts)),
  created,
  blanks,
  config,
});
const SettingsV1 = Type.Object({ version, settings });
const AppliedV1 = Type.Object({ version, levers });
const AgentsV1 = Type.Object({
  version,
  agents: Type.Record(Type.String(), Type.Object({ hashes: Texts, repositories: Texts })),
  created,
});

/** `marker` opens the record's file, as it does every file of ours in a repository. */
export function storeInRepository(marker: string): RecordStore {
  const locate = (name: string): string => `${DATA_DIR}/${name}`;
  return {
    folders: [DATA_DIR],
    read: (readFile) => readVersion1((name) => readFile(locate(name)), locate),
    render(record) {
      const { profiles, blanks, config, settings } = record;
      const [pending, changed] = [locate(PENDING_NAME), locate(SETTINGS_NAME)];
      if (isVacant(record)) return [changed, RECEIPT, pending, MANIFEST].map((name) => [name, undefined]);
      const clients = profiles.map(({ client }) => client);
      const receipt = renderJson({ marker, version: 1, clients, created: sortOnce(record.created), blanks, config });
      const hashes = renderManifest([...record.files, { name: RECEIPT, hash: sha256(receipt) }]);
      const common: StoredFile[] = [
        [RECEIPT, receipt],
        [changed, settings.length > 0 ? renderJson({ version: 1, settings }) : undefined],
      ];
      return record.unfinished ? [[pending, hashes], ...common] : [...common, [MANIFEST, hashes], [pending, undefined]];
    },
  };
}

/** Paths in the home folder are stored as `~/…`. */
export function storeInHome(env: Env): RecordStore {
  const [folder, home] = [userRecordsFolder(env), homeOf(env)];
  const locate = (name: string): string => join(folder, name);
  const [file, agentsFile] = [locate(RECORD_NAME), join(dirname(folder), "agents.json")];
  const formerFiles = [...[APPLIED_NAME, SETTINGS_NAME, PENDING_NAME, MANIFEST_NAME].map(locate), agentsFile];
  const realHome = attempt(() => realTarget(home)) ?? home;
  return {
    folders: [folder, dirname(folder)],
    // A run that was killed while it migrated leaves files of both versions, so both are always read.
    read(readFile) {
      const text = readFile(file);
      const isCurrent = Number(asFields(attempt(() => parseJson(file, text ?? ""))).version) > 1;
      const former = readVersion1(
        (name) => (isCurrent && name === RECORD_NAME ? undefined : readFile(locate(name))),
        locate,
      );
      former.levers = parseFile(locate(APPLIED_NAME), readFile(locate(APPLIED_NAME)), AppliedV1).levers;
      const all = keepBoth(former, readAgents(agentsFile, readFile(agentsFile)));
      // A user-wide agent belongs to the home folder. On Windows, 0.3.0 took that to be HOME, where its records still are.
      for (const agent of all.agents)
        if (isSamePath(agent.repository, dirname(dirname(folder)))) agent.repository = realHome;
      const formerHome = findFormerHome(listPaths(all).filter(isAbsolute), env) ?? home;
      const migrated = mapPaths(all, (path) => movePath(path, formerHome, home));
      if (!text || !isCurrent) return migrated;
      // The migration from version 1 needs the other files too, so it is done above and not here.
      const current = parseVersioned(file, text, {
        schema: RecordSchema,
        migrations: [(same) => same],
        remedy: REMEDY,
      });
      return keepBoth(
        mapPaths(current, (path) => expandHome(path, env)),
        migrated,
      );
    },
    render(record) {
      const short = mapPaths(record, (path) => shortenHome(movePath(path, realHome, home), env));
      const text = renderJson({
        version: 2,
        unfinished: short.unfinished || undefined,
        profiles: short.profiles.map(({ client, folder, only_levers, config }) => ({
          client,
          folder,
          only_levers,
          config,
        })),
        levers: short.levers,
        settings: short.settings,
        config: short.config,
        files: sortOnce(short.files),
        agents: sortOnce(short.agents),
        created: sortOnce(short.created),
        blanks: short.blanks,
      });
      const deleted = formerFiles.map((name): StoredFile => [name, undefined]);
      return isVacant(record) ? [...deleted, [file, undefined]] : [[file, text], ...deleted];
    },
  };
}

/** Version 1 does not say which folder a client was set up in. */
function readVersion1(readFile: ReadFile, locate: (name: string) => string): InstallRecord {
  const receipt = parseFile(locate(RECORD_NAME), readFile(RECORD_NAME), ReceiptV1);
  const { clients, only_levers = {}, created, blanks, config } = receipt;
  const pending = readFile(PENDING_NAME);
  const unfinished = pending !== undefined;
  // An undo that was killed has taken its clients off the list, but may not have removed their files.
  const ids = new Set([...clients, ...(unfinished ? Object.keys(only_levers) : [])]);
  const files = [...parseManifest(readFile(MANIFEST_NAME)), ...parseManifest(pending)];
  return createRecord({
    unfinished,
    profiles: [...ids].map((client) => ({ client, only_levers: only_levers[client] })),
    settings: parseFile(locate(SETTINGS_NAME), readFile(SETTINGS_NAME), SettingsV1).settings,
    files: sortOnce(files.filter(({ name }) => name !== RECEIPT)),
    ...{ config, created, blanks },
  });
}

function readAgents(file: string, text: string | undefined): InstallRecord {
  const { agents, created } = parseFile(file, text, AgentsV1);
  const entries = Object.entries(agents).flatMap(([name, { hashes, repositories }]) =>
    repositories.flatMap((repository) =>
      hashes.length > 0 ? hashes.map((hash) => ({ name, repository, hash })) : { name, repository },
    ),
  );
  return createRecord({ agents: entries, created });
}

/** The schema's defaults stand in for a file that is absent. */
function parseFile<Schema extends TSchema>(file: string, text: string | undefined, schema: Schema): Static<Schema> {
  return text === undefined ? Value.Create(schema) : parseVersioned(file, text, { schema, remedy: REMEDY });
}

function renderJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Sorts a list, and removes its duplicates. */
function sortOnce<Entry>(list: Entry[]): Entry[] {
  const spelled = new Map(list.map((entry) => [typeof entry === "string" ? entry : JSON.stringify(entry), entry]));
  return [...spelled].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
}
