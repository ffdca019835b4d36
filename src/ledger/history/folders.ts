/**
 * Updates the logs' stored paths after a client's folder was moved or linked, or the home folder was renamed or copied.
 */
import type { Database } from "bun:sqlite";
import { existsSync, realpathSync } from "node:fs";
import { dirname, sep } from "node:path";
import { attempt } from "../../lib/errors.ts";
import { movePath, shortenHome } from "../../lib/home.ts";
import type { Env } from "../../lib/values.ts";
import type { LogFolder } from "../sources.ts";

export function followMovedFolders(database: Database, folders: LogFolder[], env: Env): void {
  const findKnown = database.query<{ real: string }, [string, string]>(
    "SELECT real FROM folders WHERE client = ? AND name = ?",
  );
  const changed = folders
    .map((folder) => ({ ...folder, name: shortenHome(folder.given, env) }))
    .map((folder) => ({ ...folder, known: findKnown.get(folder.client, folder.name)?.real }))
    .filter(({ known, real }) => known !== real);
  const isInHome = shortenHome(database.filename, env).startsWith("~");
  const follow = database.transaction(() => {
    const places = changed.map(({ client, real, known }) => known ?? findFormerPlace(database, client, real));
    const formerHome = changed.map(({ name }, index) => findHome(name, places[index])).find(Boolean);
    for (const [index, { client, name, given, real, known }] of changed.entries()) {
      const former = places[index] ?? (formerHome ? movePath(name, "~", formerHome) : given);
      const leadsTo = attempt(() => realpathSync.native(former));
      // If the former folder still exists, it is another profile, unless this history was copied with the home folder.
      const isCopied = isInHome && findHome(name, known) !== undefined;
      if (former !== real && (leadsTo === undefined || leadsTo === real || isCopied))
        movePaths(database, client, former, real);
      database.query("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)").run(client, name, real);
    }
  });
  if (changed.length > 0) follow.immediate();
}

/** Returns the folder that `~` must stand for if `name` is to expand to `place`. */
function findHome(name: string, place: string | undefined): string | undefined {
  return name.startsWith(`~${sep}`) && place?.endsWith(name.slice(1)) ? place.slice(0, 1 - name.length) : undefined;
}

/** Finds where a folder that is new to the history used to be: a missing folder that had one of its present logs. */
function findFormerPlace(database: Database, client: string, real: string): string | undefined {
  if (!existsSync(real)) return undefined;
  for (const [path] of database.query("SELECT path FROM logs WHERE client = ?").values(client) as [string][]) {
    if (path.startsWith(real + sep)) continue;
    for (let place = dirname(dirname(path)); !existsSync(place) && place !== dirname(place); place = dirname(place)) {
      if (existsSync(real + path.slice(place.length))) return place;
    }
  }
  return undefined;
}

/** Rewrites the logs' paths. A log that is already stored under its new path stays the current one. */
function movePaths(database: Database, client: string, from: string, to: string): void {
  const moved = "?3 || substr(logs.path, length(?2) + 1)";
  database
    .query(
      `UPDATE logs SET path = ${moved},
         reader = iif(EXISTS (SELECT 1 FROM logs AS other WHERE other.path = ${moved}), NULL, reader)
       WHERE client = ?1 AND substr(path, 1, length(?2)) = ?2`,
    )
    .run(client, from + sep, to + sep);
}
