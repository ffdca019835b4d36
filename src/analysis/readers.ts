/** Loads the code that reads logs: every client's reader and, on request, the levers' note takers. */
import { join } from "node:path";
import type { NamedPlace } from "../clients/shared/telemetry/places.ts";
import { CLIENTS } from "../clients/table.ts";
import { loadCapabilities } from "../core/client.ts";
import { TELEMETRY_ID } from "../core/telemetry.ts";
import type { Readers } from "../ledger/history/parallel.ts";
import type { NoteTakers } from "../ledger/reading.ts";
import { LEVERS } from "../levers/table.ts";

export async function loadReaders(): Promise<Readers> {
  return { clients: await loadCapabilities(CLIENTS, "logs"), loadNoteTakers };
}

/** One source for the telemetry of all the clients, in these files and folders. */
export async function loadTelemetryReaders(places: NamedPlace[]): Promise<Readers> {
  const { defineTelemetryLogs } = await import("../clients/shared/telemetry/source.ts");
  const logs = defineTelemetryLogs(await loadCapabilities(CLIENTS, "telemetry"), places);
  return { clients: [{ id: TELEMETRY_ID, name: "OpenTelemetry", load: {}, logs }], loadNoteTakers };
}

/** Returns the script that the worker threads for reading logs run. */
export function findThreadEntry(): string {
  return Bun.isStandaloneExecutable ? Bun.main : join(import.meta.dir, "..", "main.ts");
}

/** Loads the note takers of these levers, or of every lever. */
export async function loadNoteTakers(levers?: string[]): Promise<NoteTakers> {
  const chosen = LEVERS.filter(({ id, load }) => load.notes && (levers?.includes(id) ?? true));
  return Object.fromEntries(await Promise.all(chosen.map(async ({ id, load }) => [id, await load.notes?.()])));
}
