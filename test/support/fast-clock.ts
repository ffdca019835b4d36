/**
 * A clock that skips the waiting in a conversation's pauses. The client, the mod and the binary all keep real time, so
 * this stands between the last two: it ages the times that the mod reports, skips ahead to each timer that is set,
 * and puts its own time on what the binary logs.
 */

import { LIFETIME_MILLISECONDS } from "../../src/core/conversation-state.ts";
import { sum } from "../../src/lib/statistics.ts";
import { USER_LOG } from "./folders.ts";
import { replaceBinary } from "./mod.ts";
import { BINARY } from "./repo.ts";
import { waitFor } from "./tmux.ts";

/** The mod waits at least this long for a timer. */
const TIMER_MILLISECONDS = 1000;

const readLog = (repo) => (repo.has(USER_LOG) ? repo.read(USER_LOG) : "");

export class FastClock {
  skips = [];
  /** The pause that follows the current turn, and whether the levers have no more to do in it. */
  pause = { start: undefined, milliseconds: 0, isSettled: false };
  server;

  /** What this clock showed at a real time. */
  convert = (time) => time + sum(this.skips.filter(({ at }) => at < time).map(({ milliseconds }) => milliseconds));

  get now() {
    return this.convert(Date.now() + 1);
  }

  /** From here on the mod's timers follow this clock. Hold it with `using`, so that its server ends. */
  attach(repo) {
    this.server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: async (request) => Response.json({ effects: this.relay(repo, await request.json()) }),
    });
    const post = `console.log(await (await fetch("${this.server.url}", { method: "POST", body: await Bun.stdin.text() })).text())`;
    replaceBinary(
      repo,
      `#!/bin/sh
input=$(cat)
case $input in
  *'"kind":"idle"'*) printf %s "$input" | "${process.execPath}" -e '${post}' ;;
  *) printf %s "$input" | "${BINARY}" "$@" ;;
esac`,
    );
    return this;
  }

  /** Plays a turn, and lets the pause after it pass. */
  async pass(playTurn, milliseconds) {
    this.pause = { milliseconds, isSettled: !this.server };
    await playTurn();
    await waitFor(() => this.pause.isSettled);
    const end = (this.pause.start ?? this.now) + milliseconds;
    if (end < Infinity) this.skip(end - this.now);
  }

  skip(milliseconds) {
    if (milliseconds > 0) this.skips.push({ at: Date.now(), milliseconds });
  }

  relay(repo, payload) {
    const { facts } = payload;
    const age = (time) => this.convert(time) - (this.now - Date.now());
    this.pause.start = this.convert(facts.since);
    facts.since = age(facts.since);
    const { cache } = facts.state;
    const lifetime = LIFETIME_MILLISECONDS[cache?.lifetime];
    if (cache) cache.expiresAt = age(cache.expiresAt - lifetime) + lifetime;
    const earlier = readLog(repo);
    const effects = repo.reply(payload)?.effects ?? [];
    const time = new Date(this.now).toISOString().replace(/\.\d+/, "");
    const added = readLog(repo).slice(earlier.length);
    if (added) repo.write({ [USER_LOG]: earlier + added.replace(/^[^\t\n]+/gm, time) });
    if (effects.some(({ kind }) => kind === "ping" || kind === "compact")) return effects;
    const wake = effects.find(({ kind }) => kind === "wake");
    if (wake?.at < facts.since + this.pause.milliseconds) {
      this.skip(wake.at - Date.now() - TIMER_MILLISECONDS);
      wake.at = Date.now() + TIMER_MILLISECONDS;
    } else {
      this.pause.isSettled = true;
    }
    return effects;
  }

  [Symbol.dispose]() {
    this.server?.stop(true);
  }
}
