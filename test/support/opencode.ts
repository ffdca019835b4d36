/** Homes with what real versions of OpenCode stored, and ways to add to a database as the client would. */
import { Database } from "bun:sqlite";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FIXTURES } from "./readings.ts";
import { Repo } from "./repo.ts";

export const DATA = ".local/share/opencode";
/** Later than every recorded row. */
const LATER = Date.UTC(2027, 0, 2, 12);

export class OpencodeHome extends Repo {
  file = join(this.home, DATA, "opencode.db");
  serial = 0;

  constructor(...recordings) {
    super({ [`~/${DATA}/`]: "" });
    for (const recording of recordings) this.restore(recording);
  }

  restore(recording, file = this.file) {
    const path = join(FIXTURES, "opencode", recording);
    if (existsSync(`${path}.sql`)) {
      const database = new Database(file);
      database.run(`BEGIN; ${readFileSync(`${path}.sql`, "utf8")} COMMIT; PRAGMA journal_mode = WAL`);
      database.close(true);
      return;
    }
    for (const [name, value] of Object.entries(JSON.parse(readFileSync(`${path}.json`, "utf8"))))
      this.write({ [`~/${DATA}/${name}`]: JSON.stringify(value, null, 2) });
  }

  open = () => new Database(this.file);

  /** In the form of `billed.json`. */
  readTotals(flags = "", options = {}) {
    const { out, err } = this.run(`report --all-projects --json${flags}`, options);
    if (err) throw new Error(err);
    return pickTotals(JSON.parse(out).usage.totals);
  }

  /** Starts an answer in the first session of a line's tables. `finish` gives it its tokens, and `remove` reverts it. */
  startAnswer(database, line, { model = "claude-sonnet-5-5", provider = "anthropic", cost = 0.01 } = {}) {
    const [sessions, messages] = line === 1 ? ["session", "message"] : ["session_v2", "session_message"];
    const [session] = database.query(`SELECT id FROM ${sessions} ORDER BY time_created`).values()[0];
    const [id, created] = [`msg_new${1000 + ++this.serial}`, LATER + 10_000 * this.serial];
    const fields =
      line === 1
        ? { role: "assistant", providerID: provider, modelID: model }
        : { model: { providerID: provider, id: model }, content: [] };
    const row = [id, session, ...(line === 1 ? [] : ["assistant", 1000 + this.serial]), created, created];
    const data = JSON.stringify({ ...fields, time: { created } });
    database.run(`INSERT INTO ${messages} VALUES (${row.map(() => "?")}, ?)`, [...row, data]);
    const finish = database.transaction((input, output, completed = created + 5000) => {
      const tokens = { input, output, reasoning: 0, cache: { read: 0, write: 0 } };
      const whole = JSON.stringify({ ...fields, time: { created, completed }, tokens, cost });
      database.run(`UPDATE ${messages} SET data = ?, time_updated = ? WHERE id = ?`, [whole, completed, id]);
      if (line === 1) return;
      database.run(
        `UPDATE session_v2 SET tokens_input = tokens_input + ?, tokens_output = tokens_output + ?, cost = cost + ?,
         time_updated = ? WHERE id = ?`,
        [input, output, cost, completed, session],
      );
    });
    return { id, session, finish, remove: () => database.run(`DELETE FROM ${messages} WHERE id = ?`, [id]) };
  }
}

export const pickTotals = (totals) => ({
  requests: totals.requests,
  prompt: totals.input_tokens + totals.cache_read_tokens + totals.cache_write_tokens,
  cache_read: totals.cache_read_tokens,
  output: totals.output_tokens,
});

export const addTotals = (a, b) => Object.fromEntries(Object.keys(a).map((key) => [key, a[key] + (b[key] ?? 0)]));
