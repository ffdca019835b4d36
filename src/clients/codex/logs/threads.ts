/** How a rollout's thread is related to others. */
import { attempt } from "../../../lib/errors.ts";
import { forEachRow } from "../../../lib/json-lines.ts";
import { filesIn } from "../../../lib/settings-files.ts";
import { asFields, asText, dig, type Fields } from "../../../lib/values.ts";

const MAX_DEPTH = 16;

/** What a worker's `session_meta` says of the call that started it. */
export function readSpawn(meta: Fields): Fields {
  return asFields(dig(meta, "source", "subagent", "thread_spawn"));
}

/** The thread that the user started. Older versions name only a worker's parent, which can be a worker itself. */
export function findRootThread(path: string, meta: Fields, depth = Number(readSpawn(meta).depth)): string | undefined {
  const isWorker = dig(meta, "source", "subagent");
  const parent = isWorker ? asText(meta.parent_thread_id ?? readSpawn(meta).parent_thread_id) : undefined;
  const named = asText(meta.session_id);
  if (named && named !== meta.id) return named;
  const parentMeta = parent && depth > 1 ? findMeta(path, parent) : undefined;
  return (parentMeta && findRootThread(path, parentMeta, Math.min(depth, MAX_DEPTH) - 1)) ?? parent ?? asText(meta.id);
}

/** The `session_meta` of another thread in the same Codex home. */
function findMeta(path: string, thread: string): Fields | undefined {
  const home = path.match(/^(.*)[\\/](?:archived_)?sessions[\\/]/)?.[1];
  if (!home || !/^[\w-]+$/.test(thread)) return undefined;
  const [file] = filesIn("/", home, `*sessions/**/*-${thread}.jsonl*`, { followSymlinks: true });
  let meta: Fields | undefined;
  const keepFirst = (row: Fields | undefined): boolean => {
    meta = asFields(row?.payload);
    return false;
  };
  if (file) attempt(() => forEachRow(file, ['"session_meta"'], keepFirst));
  return meta;
}

/** Whether a turn began before its thread existed. Both ids are UUIDs of version 7, which start with their time. */
export function isOlderThanThread(turn: unknown, thread: unknown): boolean {
  const [turnTime, threadTime] = [turn, thread].map((id) => asText(id)?.match(/^[\da-f]{8}-[\da-f]{4}(?=-7)/)?.[0]);
  return turnTime !== undefined && threadTime !== undefined && turnTime < threadTime;
}
