/** The router's files in the state folder. A clone can bring its own, so what is read back is checked. */

import { constants, lutimesSync, renameSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { Catalogue, Router } from "../../core/routing.ts";
import { attempt, UserError } from "../../lib/errors.ts";
import { readText, withPrivateFile } from "../../lib/files.ts";
import { asFields, asList, type Fields } from "../../lib/values.ts";
import { mayHoldState } from "../../store/state.ts";
import { EFFORTS, type Pair } from "./terms.ts";

const MAX_BYTES = 64 * 1024;
const ID_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789-._/:";

export function threadPath(stateDir: string, conversation: string): string {
  return join(stateDir, `${conversation}.route`);
}

export function dropThread(stateDir: string, conversation: string): void {
  rmSync(threadPath(stateDir, conversation), { force: true });
}

export function readPin(stateDir: string, conversation: string): Pair | undefined {
  const { model, effort } = read(pinPath(stateDir, conversation)) ?? {};
  const known = EFFORTS.find((one) => one === effort);
  return known && isModelId(model) ? { model, effort: known } : undefined;
}

/** Undefined removes it. */
export function writePin(stateDir: string, conversation: string, pin: Pair | undefined): void {
  if (pin) write(pinPath(stateDir, conversation), pin);
  else rmSync(pinPath(stateDir, conversation), { force: true });
}

/** Keeps a pin that is in use from expiring. */
export function touchPin(stateDir: string, conversation: string): void {
  attempt(() => lutimesSync(pinPath(stateDir, conversation), new Date(), new Date()));
}

export function readCatalogue(stateDir: string, router: Router): Catalogue | undefined {
  const stored = read(join(stateDir, `${router.id}.models`));
  return stored && catalogueOf(Object.entries(stored));
}

export function writeCatalogue(stateDir: string, router: Router, catalogue: Catalogue): void {
  write(join(stateDir, `${router.id}.models`), catalogue);
}

/** Keeps the entries that are a plain id with at least one effort that we know. */
export function catalogueOf(entries: [id: unknown, efforts: unknown][]): Catalogue {
  const catalogue: Catalogue = {};
  for (const [id, offered] of entries) {
    const efforts = EFFORTS.filter((effort) => asList(offered).includes(effort));
    if (isModelId(id) && efforts.length > 0) catalogue[id] = efforts;
  }
  return catalogue;
}

function pinPath(stateDir: string, conversation: string): string {
  return join(stateDir, `${conversation}.pin`);
}

function isModelId(id: unknown): id is string {
  return (
    typeof id === "string" &&
    id.length <= 64 &&
    id[0] !== "-" &&
    id.split("").every((one) => ID_CHARACTERS.includes(one))
  );
}

function read(path: string): Fields | undefined {
  const text = attempt(() => readText(path, MAX_BYTES));
  return text ? attempt(() => asFields(JSON.parse(text))) : undefined;
}

function write(path: string, value: object): void {
  if (!mayHoldState(path)) throw new UserError(`${path} is not one of our state files`);
  const draft = `${path}.${process.pid}`;
  try {
    withPrivateFile(draft, constants.O_WRONLY | constants.O_TRUNC, (fd) => writeSync(fd, JSON.stringify(value)));
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
