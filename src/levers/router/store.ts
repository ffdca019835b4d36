/** The router's files in the state folder. A clone can bring its own, so what is read back is checked. */

import { constants, lutimesSync, renameSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { StateFile } from "../../core/lever.ts";
import { EFFORTS } from "../../core/model-settings.ts";
import { attempt, UserError } from "../../lib/errors.ts";
import { readText, withPrivateFile } from "../../lib/files.ts";
import { asFields, asList, type Fields } from "../../lib/values.ts";
import { mayHoldState } from "../../store/state.ts";
import type { Catalogue, CatalogueEntry, Pair } from "./capability.ts";
import type { Router } from "./context.ts";
import { CATALOGUE_FILE, PIN_FILE } from "./lever.ts";

const MAX_BYTES = 64 * 1024;

export function locateThread(stateDir: string, conversation: string): string {
  return join(stateDir, `${conversation}.route`);
}

export function dropThread(stateDir: string, conversation: string): void {
  rmSync(locateThread(stateDir, conversation), { force: true });
}

export function readPin(stateDir: string, conversation: string): Pair | undefined {
  const { model, effort } = readStateFile(locatePin(stateDir, conversation)) ?? {};
  const known = EFFORTS.find((one) => one === effort);
  return known && isModelId(model) ? { model, effort: known } : undefined;
}

/** Stores a conversation's pin, or removes it if `pin` is undefined. */
export function writePin(stateDir: string, conversation: string, pin: Pair | undefined): void {
  if (pin) writeStateFile(locatePin(stateDir, conversation), pin, PIN_FILE);
  else rmSync(locatePin(stateDir, conversation), { force: true });
}

/** Keeps a pin that is in use from expiring. */
export function touchPin(stateDir: string, conversation: string): void {
  attempt(() => lutimesSync(locatePin(stateDir, conversation), new Date(), new Date()));
}

export function readCatalogue(stateDir: string, router: Router): Catalogue | undefined {
  const stored = readStateFile(join(stateDir, `${router.id}.models`));
  return stored && toCatalogue(Object.entries(stored));
}

export function writeCatalogue(stateDir: string, router: Router, catalogue: Catalogue): void {
  writeStateFile(join(stateDir, `${router.id}.models`), catalogue, CATALOGUE_FILE);
}

function locatePin(stateDir: string, conversation: string): string {
  return join(stateDir, `${conversation}.pin`);
}

export function readStateFile(path: string): Fields | undefined {
  const text = attempt(() => readText(path, MAX_BYTES));
  return text ? attempt(() => asFields(JSON.parse(text))) : undefined;
}

export function writeStateFile(path: string, value: object, kind: StateFile): void {
  if (!mayHoldState(path, kind)) throw new UserError(`${path} is not one of our state files`);
  const draft = `${path}.${process.pid}`;
  try {
    withPrivateFile(draft, constants.O_WRONLY | constants.O_TRUNC, (fd) => writeSync(fd, JSON.stringify(value)));
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Keeps the entries that are a plain id with at least one effort that we know. */
export function toCatalogue(entries: CatalogueEntry[]): Catalogue {
  const catalogue: Catalogue = {};
  for (const [id, offered] of entries) {
    const efforts = EFFORTS.filter((effort) => asList(offered).includes(effort));
    if (isModelId(id) && efforts.length > 0) catalogue[id] = efforts;
  }
  return catalogue;
}

function isModelId(id: unknown): id is string {
  return typeof id === "string" && /^(?!-)[a-z0-9._/:-]{0,64}$/.test(id);
}
