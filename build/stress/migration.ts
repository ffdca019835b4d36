/** Scenarios of the first run on a history of 0.3.0. Its logs are gone, so whatever the migration loses lowers the bill. */
import { Database } from "bun:sqlite";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeRepository } from "../../src/install/trial.ts";
import { historyPath } from "../../src/ledger/history/database.ts";
import { ROOT } from "../compile.ts";
import { fillDisk, mount, onSmallDisk } from "./mounts.ts";
import { check, inParallel, type Site } from "./site.ts";
import { makeBillCheck, REPORT, type Store } from "./stores.ts";

const RELEASED = join(ROOT, "test/fixtures/history-0.3.0/history.sql");
/** The released sample is doubled this often, so that its migration lasts long enough to be hit. */
const DOUBLINGS = 6;

export async function racedMigration(site: Site): Promise<string> {
  const { restore, checkReport } = await createOldHistory(site);
  for (let round = 0; round < 5; round++) {
    restore();
    await inParallel(6, 6, async () =>
      check(!(await checkReport("in a race to migrate")), "a run warned of the history"),
    );
    await checkReport("after the race");
  }
  return "5 times, 6 runs raced to migrate, and each gave the whole bill";
}

export async function killedMigration(site: Site): Promise<string> {
  const { restore, checkReport } = await createOldHistory(site);
  restore();
  const { milliseconds } = await site.command(REPORT);
  let killed = 0;
  for (let round = 0; round < 30; round++) {
    restore();
    killed += Number(await site.killAfter((milliseconds * round) / 30, REPORT));
    check(!(await checkReport("after a killed migration")), "a run warned of the history");
  }
  return `${killed} of 30 first runs were killed in mid-run, and nothing was lost`;
}

export function migrationOnFullDisk(site: Site): Promise<string> {
  const folder = dirname(historyPath(site.env));
  const scenario = async (): Promise<string> => {
    const { restore, checkReport, bytes } = await createOldHistory(site);
    // With more room, the migration fails at a later step.
    const shares = [0, 0.5, 1, 1.5, 2];
    for (const share of shares) {
      restore();
      const spare = join(folder, "spare");
      writeFileSync(spare, Buffer.alloc(Math.floor(bytes * share)));
      const filler = fillDisk(folder);
      rmSync(spare);
      await checkReport(`with room for ${share} of the history`);
      rmSync(filler);
      check(!(await checkReport("once there was room")), "a run warned of the history");
    }
    restore();
    mount("-o", "remount,ro", folder);
    check(await checkReport("on a read-only disk"), "no warning on a read-only disk");
    return `the bill was whole with ${shares.length} amounts of room, on a read-only disk, and afterwards`;
  };
  return onSmallDisk(folder, scenario, "32m");
}

/** `restore` puts the old history back. The true bill is that of an undisturbed migration. */
async function createOldHistory(site: Site): Promise<{ restore(): void; bytes: number } & Pick<Store, "checkReport">> {
  makeRepository(site.root, {});
  using database = new Database();
  database.run(readFileSync(RELEASED, "utf8"));
  database.run("UPDATE parts SET path = replace(path, '/home/user', ?)", [site.home]);
  for (let copy = 0; copy < DOUBLINGS; copy++) {
    const step = 100 * 2 ** copy;
    database.run(`
      INSERT INTO parts SELECT id + ${step}, replace(path, '.jsonl', '-${copy}.jsonl'), client, conversation, size,
        written, born, digest, reader, facts FROM parts;
      INSERT INTO threads SELECT part + ${step}, checksum, idHashes, integers, floats, symbols FROM threads`);
  }
  const [path, old] = [historyPath(site.env), database.serialize()];
  const restore = (): void => {
    mkdirSync(dirname(path), { recursive: true });
    rmSync(`${path}-journal`, { force: true });
    writeFileSync(path, old);
  };
  restore();
  return { restore, bytes: old.length, checkReport: await makeBillCheck(site, REPORT) };
}
