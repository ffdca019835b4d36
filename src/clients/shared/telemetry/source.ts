/** Telemetry files as a source of conversations. One file holds those of many people and of several clients. */
import { join, parse } from "node:path";
import type { ClientWith } from "../../../core/client.ts";
import type { Log, Logs, ReadingEnd, ReadingOptions } from "../../../core/logs.ts";
import { digestSources } from "../../../lib/source-digest.ts" with { type: "macro" };
import { shortHash } from "../../../lib/text.ts";
import { asText, type Fields } from "../../../lib/values.ts";
import { realPath } from "../../../lib/walk.ts";
import { forEachMessage, type Packing } from "./files.ts";
import { readBatches } from "./otlp.ts";
import type { NamedPlace, TelemetryFile } from "./places.ts";

/**
 * The messages that start in a range of a file's bytes. A large file is several logs, so that it is read on several
 * threads and in little memory. Its path is made of the file's digest, so a rotated file is not read again.
 */
interface FileSlice extends Log {
  file: string;
  packing: Packing;
  from: number;
  to: number;
}

type Counts = Pick<ReadingEnd, "brokenRows" | "unknownRows">;

const SLICE_BYTES: Record<Packing, number> = { lines: 48e6, frames: 4e6, zstd: Infinity, gzip: Infinity };

export function defineTelemetryLogs(clients: ClientWith<"telemetry">[], places: NamedPlace[]): Logs {
  const files = new Map(places.map(({ given, telemetry }) => [realPath(given), telemetry]));
  return {
    identifyReader: () =>
      [
        digestSources("clients/shared/telemetry/source.ts"),
        ...clients.map(({ telemetry }) => telemetry.identifyReader()),
      ].join(),
    folders: () => [...files.keys()],
    list: (top) => listSlices(top, files.get(top) ?? []),
    // A log's path holds its file's digest, so the same path is always the same file.
    hasOnlyGrown: () => true,
    read: (log, options) => readSlice(log as FileSlice, clients, options),
  };
}

/** `top` is the real path of the place that holds the files. */
function listSlices(top: string, files: TelemetryFile[]): FileSlice[] {
  const alike = Map.groupBy(files, ({ digest }) => digest);
  return files.flatMap(({ path: file, size, born, packing, digest }) => {
    // Different files can start with the same bytes, and then their names are told apart by their paths.
    const name = alike.get(digest)?.length === 1 ? digest : `${digest}-${shortHash(realPath(file))}`;
    const length = SLICE_BYTES[packing];
    return Array.from({ length: Math.ceil(size / length) || 1 }, (_, index): FileSlice => {
      const from = index === 0 ? 0 : index * length;
      // A slice's last message can end in the next slice, so its size counts as growing until the next slice is full.
      const seen = Math.min(size - from, 2 * length);
      return {
        path: join(top, `${name}-${index}`),
        size: seen,
        written: 0,
        born,
        file,
        packing,
        from,
        to: from + length,
      };
    });
  });
}

function readSlice(slice: FileSlice, clients: ClientWith<"telemetry">[], { emit, after }: ReadingOptions): ReadingEnd {
  const { file, packing, from, to } = slice;
  const counts: Counts = { brokenRows: 0, unknownRows: 0, ...(after?.state as Counts | undefined) };
  let current: string | undefined;
  const visit = (message: Fields | undefined): boolean => {
    const batches = message && readBatches(message);
    if (!batches) counts[message ? "unknownRows" : "brokenRows"]++;
    for (const { service, listSignals } of batches ?? []) {
      const client = clients.find(({ telemetry }) => telemetry.service.test(service));
      if (!client) continue;
      const { read, personKeys } = client.telemetry;
      for (const signal of listSignals()) {
        for (const { session, time = signal.time, events, parent } of read(signal)) {
          if (events.length === 0 && !parent) continue;
          if (session !== current) emit({ kind: "start", session, cwd: undefined });
          current = session;
          const named = personKeys.find((key) => signal.attributes[key]);
          // Copilot CLI's own file names no person. It belongs to one, who is named after the file.
          const person = named ? asText(signal.attributes[named]) : parent ? undefined : parse(file).name;
          emit({ kind: "sender", time, sender: { client: client.id, person, parent: parent && shortHash(parent) } });
          for (const event of events) emit(event);
        }
      }
    }
    return true;
  };
  const next = forEachMessage(file, packing, after ? Number(after.position) : from, to, visit);
  return { ...counts, position: `${next}`, state: to === Infinity ? undefined : counts };
}
