/** Every reading of a limit that this machine has: those in the clients' logs, and those that our mod and status line were given. */
import type { PlacedReading } from "../../core/limits.ts";
import { listCapturedReadings } from "../../store/limit-readings.ts";
import type { OpenLedger } from "../ledger.ts";

/**
 * Lists the readings, oldest first, without a fork's copies. Captured readings of windows that ended before `since` are
 * skipped.
 */
export function listLimitReadings(
  ledger: Pick<OpenLedger, "conversations" | "timelines">,
  conversations = ledger.conversations,
  since?: number,
): PlacedReading[] {
  const readings = new Map<string, PlacedReading>();
  ledger.timelines.prefetch(conversations.filter(({ loadLimits }) => loadLimits));
  for (const listed of conversations) {
    const { id: conversation, client, home } = listed;
    for (const reading of listed.loadLimits ? ledger.timelines.find(listed).readings : []) {
      const name = `${home} ${reading.time} ${reading.minutes} ${reading.resetsAt} ${reading.isRefusal}`;
      readings.getOrInsert(name, { ...reading, client, home, conversation });
    }
  }
  const homes = new Map(conversations.map(({ id, home }) => [id as string | undefined, home]));
  const captured = listCapturedReadings(Bun.env, since);
  for (const reading of captured) reading.home = homes.get(reading.conversation) ?? reading.home;
  return [...readings.values(), ...captured].sort((a, b) => a.time - b.time);
}
