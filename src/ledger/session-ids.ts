/** An older history has only the hash of a client's session id. Most logs are named after the id itself. */
import { shortHash } from "../lib/text.ts";

const UUID_LENGTH = 36;

/** Finds the session id with this hash in a log's path, as a whole name or as the end of one. */
export function findSessionInPath(path: string, hash: string): string | undefined {
  const names = path.replace(/\.jsonl(\.zst)?$/, "").split(/[\\/]/);
  return names.flatMap((name) => [name, name.slice(-UUID_LENGTH)]).findLast((name) => shortHash(name) === hash);
}
