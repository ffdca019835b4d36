/**
 * The versions of a client that share one user's settings: the one on PATH, and those that its logs show to be in use,
 * such as a desktop app's. A setting that some version refuses declares its need with `requireVersion`.
 */
import { closeSync, constants, openSync, readSync } from "node:fs";
import { constants as zlib, zstdDecompressSync } from "node:zlib";
import type { Client } from "../../core/client.ts";
import type { Need } from "../../core/desired.ts";
import type { Log } from "../../core/logs.ts";
import { attempt } from "../../lib/errors.ts";
import { parseLine } from "../../lib/json-lines.ts";
import { createScanner, type Shape } from "../../lib/json-scanner.ts";
import { dayOf } from "../../lib/local-time.ts";
import type { Env, Fields } from "../../lib/values.ts";
import { findClient, readVersion } from "./detect.ts";

/**
 * One start of a client. A `program` is a copy that updates separately: the terminal's, a desktop app's or an editor's.
 */
export interface ClientStart {
  program: string;
  version: string;
  time: number;
}

export interface VersionSource {
  client: Client;
  /** The client skips a key that it does not know, so a setting does no harm if no version can be found. */
  ignoresUnknownKeys?: boolean;
  listRuns(env: Env): ClientStart[];
}

export interface VersionInUse {
  version: string;
  /** How the version is known, in words. */
  evidence: string;
}

type LineReader = (bytes: Buffer, start: number, end: number) => ClientStart | undefined;

/** A program that has not run for this long is taken to be gone, or to update itself before it runs again. */
export const IN_USE_MILLISECONDS = 90 * 86_400_000;
/** The amounts of a log's start to search, in turn. The row that names the version can follow long instructions. */
const HEAD_BYTES = [16_384, 131_072, 2_097_152];
/** The end of the key under which a row names a version. */
const VERSION_KEY = 'ersion"';
const NEWLINE = 10;

/**
 * The versions, cached by client id. A plan asks for them for each setting that it tries, and there can be thousands of
 * logs.
 */
const versionsByEnv = new WeakMap<Env, Map<string, VersionInUse[]>>();

/** Makes a need that is met if every version in use is in the semver `range`. */
export function requireVersion(source: VersionSource, range: string, env: Env): Need {
  const { name, executable } = source.client;
  return () => {
    const versions = listVersionsInUse(source, env);
    if (versions.length === 0 && !source.ignoresUnknownKeys)
      return `it needs ${name} ${range}, and neither a ${executable} on PATH nor a log shows your version`;
    const unfit = versions.find(({ version }) => !Bun.semver.satisfies(version, range));
    return unfit && `it needs ${name} ${range}, and ${unfit.evidence}. Update that and run it once`;
  };
}

/** Lists the versions in use, oldest first. */
export function listVersionsInUse(source: VersionSource, env: Env): VersionInUse[] {
  const known = versionsByEnv.getOrInsertComputed(env, () => new Map());
  return known.getOrInsertComputed(source.client.id, () => findVersionsInUse(source, env));
}

/** The version of the client on PATH. It spares a look into the logs, where that version alone settles a question. */
export function findInstalledRelease(client: Client, env: Env): string | undefined {
  const path = findClient(client, env);
  const version = path && readVersion(client, path, env);
  return version && findRelease(version);
}

/** For a command that already knows a client's newest version, and has no time to start it or to look into its logs. */
export function assumeNewestVersion({ id }: Client, env: Env, versions: string[]): void {
  const newest = versions.map(findRelease).sort(Bun.semver.order).slice(-1);
  const assumed = newest.map((version) => ({ version, evidence: `the newest version seen is ${version}` }));
  versionsByEnv.getOrInsertComputed(env, () => new Map()).set(id, assumed);
}

function findVersionsInUse(source: VersionSource, env: Env): VersionInUse[] {
  const path = findClient(source.client, env);
  const installed = path && readVersion(source.client, path, env);
  const runs = source.listRuns(env).flatMap(normaliseStart);
  const recent = dropUpdated(runs).filter(({ time }) => time > Date.now() - IN_USE_MILLISECONDS);
  const isUnknown = !installed && recent.length === 0 && !source.ignoresUnknownKeys;
  const logged = (isUnknown ? runs : recent).toSorted((a, b) => b.time - a.time).slice(0, isUnknown ? 1 : undefined);
  return [
    ...(installed ? [{ version: findRelease(installed), evidence: `${path} is ${installed}` }] : []),
    ...logged.map(({ program, version, time }) => ({
      version,
      evidence: `${program} ran ${version} on ${dayOf(time)}`,
    })),
  ].sort((a, b) => Bun.semver.order(a.version, b.version));
}

/**
 * Reads the client start that began each recent log, and the one that began the latest log, however old that is. `shape`
 * has the fields that `readRun` uses.
 */
export function readClientStarts(
  logs: Log[],
  shape: Shape,
  readRun: (row: Fields) => ClientStart | undefined,
): ClientStart[] {
  const scan = createScanner(shape);
  const readLine: LineReader = (bytes, start, end) =>
    readRun(scan(bytes, start, end) ?? parseLine(bytes, start, end) ?? {});
  const buffer = Buffer.allocUnsafe(Math.max(...HEAD_BYTES));
  return logs
    .toSorted((a, b) => b.written - a.written)
    .filter(({ written }, index) => index === 0 || written > Date.now() - IN_USE_MILLISECONDS)
    .flatMap(({ path }) => attempt(() => findFirstStart(path, buffer, readLine)) ?? []);
}

/**
 * Drops each version whose program has run only newer ones since. Versions that alternate are two copies, and both
 * stay.
 */
function dropUpdated(runs: ClientStart[]): ClientStart[] {
  const spans = [...Map.groupBy(runs, ({ program, version }) => `${program} ${version}`).values()].map((same) => ({
    first: same.reduce((time, run) => Math.min(time, run.time), Infinity),
    last: same.reduce((latest, run) => (run.time > latest.time ? run : latest)),
  }));
  return spans.flatMap(({ last: run }) => {
    const newer = spans.filter(
      ({ last }) => last.program === run.program && Bun.semver.order(last.version, run.version) > 0,
    );
    const wasUpdated = newer.length > 0 && newer.every(({ first }) => first >= run.time);
    return wasUpdated ? [] : run;
  });
}

/** Reduces a version to its release. A build from source is dropped, since it calls itself 0.0.0. */
function normaliseStart(run: ClientStart): ClientStart[] {
  const version = findRelease(run.version);
  return version !== "0.0.0" && run.time > 0 ? [{ ...run, version }] : [];
}

/** Returns a version without its prerelease suffix. */
function findRelease(version: string): string {
  return version.match(/^\d+\.\d+\.\d+/)?.[0] ?? "0.0.0";
}

/**
 * Finds a log's first client start. Thousands of logs are searched, so they share a buffer and few rows are decoded.
 */
function findFirstStart(path: string, buffer: Buffer, readLine: LineReader): ClientStart | undefined {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    for (const length of HEAD_BYTES) {
      const head = buffer.subarray(0, readSync(fd, buffer, 0, length, 0));
      const bytes = path.endsWith(".zst") ? zstdDecompressSync(head, { finishFlush: zlib.ZSTD_e_flush }) : head;
      const isWhole = head.length < length;
      for (let found = bytes.indexOf(VERSION_KEY); found >= 0; ) {
        const newline = bytes.indexOf(NEWLINE, found);
        if (newline < 0 && !isWhole) break;
        const end = newline < 0 ? bytes.length : newline;
        const run = readLine(bytes, bytes.lastIndexOf(NEWLINE, found) + 1, end);
        if (run) return run;
        found = bytes.indexOf(VERSION_KEY, end);
      }
      if (isWhole) break;
    }
    return undefined;
  } finally {
    closeSync(fd);
  }
}
