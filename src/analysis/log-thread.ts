/** The entry point of the worker threads that read logs. */

import { TELEMETRY_ID } from "../core/telemetry.ts";
import { serveReadings } from "../ledger/history/parallel.ts";
import { loadReaders, loadTelemetryReaders } from "./readers.ts";

export async function runLogThread(job: Parameters<typeof serveReadings>[0]): Promise<void> {
  Bun.unsafe.setJITPolicy(1);
  const isTelemetry = job.groups[0]?.[0]?.log.client === TELEMETRY_ID;
  await serveReadings(job, await (isTelemetry ? loadTelemetryReaders([]) : loadReaders()));
}
