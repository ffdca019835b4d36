/**
 * How often the learned meter is wrong, and how many days of use it takes: `bun build/measure-meter.ts [USERS] [SEED]`.
 * With `--logs` it judges the percentages in this home's logs instead, Codex's included, at the end of every window.
 */
import { withLedger } from "../src/analysis/ledger.ts";
import { listWindows } from "../src/analysis/limits/windows.ts";
import { judgeWindows } from "../src/analysis/meter/learn.ts";
import { percent } from "../src/lib/format.ts";
import { quantile } from "../src/lib/statistics.ts";
import { openUser } from "../src/project/user.ts";
import { listDailyVerdicts, type UsagePattern } from "./scripted-limits.ts";

const DAYS = 60;
const USERS: Record<string, Omit<UsagePattern, "readWeight">> = {
  "6 conversations a day": { conversationsPerDay: 6, elsewhere: 0 },
  "6, and a fifth as many elsewhere": { conversationsPerDay: 6, elsewhere: 0.2 },
  "6, and as many elsewhere": { conversationsPerDay: 6, elsewhere: 1 },
  "6, and a steady 5 points an hour": { conversationsPerDay: 6, elsewhere: 0, background: 5 },
  "2, and a fifth as many elsewhere": { conversationsPerDay: 2, elsewhere: 0.2 },
  "2, and a steady 15 points an hour": { conversationsPerDay: 2, elsewhere: 0, background: 15 },
};

if (Bun.argv[2] === "--logs") await judgeLogs();
else simulate(Number(Bun.argv[2] ?? 200), Number(Bun.argv[3] ?? 1));

/** A user counts as wrong if the verdict is wrong on any one day. */
function simulate(users: number, seed: number): void {
  const rows = Object.entries(USERS).flatMap(([use, pattern]) =>
    (["usd", "reads_free"] as const).map((meter) => {
      const runs = Array.from({ length: users }, (_, user) =>
        listDailyVerdicts({ ...pattern, readWeight: meter === "usd" ? 1 : 0 }, DAYS, seed * 100_000 + user),
      );
      const days = runs.map((verdicts) => verdicts.indexOf(meter) + 1 || Infinity);
      const findDays = (share: number): number | string => {
        const found = quantile(days, share) ?? Infinity;
        return found <= DAYS ? Math.ceil(found) : `over ${DAYS}`;
      };
      return {
        use,
        meter,
        wrong: runs.filter((verdicts) => verdicts.some((verdict) => verdict && verdict !== meter)).length,
        decided: percent(days.filter(Number.isFinite).length / users),
        "median days": findDays(0.5),
        "9 in 10": findDays(0.9),
      };
    }),
  );
  console.table(rows);
}

async function judgeLogs(): Promise<void> {
  const windows = await withLedger(
    openUser(Bun.env),
    { root: undefined, since: undefined, history: { off: true } },
    () => {},
    (ledger) => listWindows(ledger),
  );
  const verdicts = windows.map((_, last) => judgeWindows(windows.slice(0, last + 1)));
  const ever = [...new Set(verdicts.flat().flatMap(({ meter }) => meter ?? []))];
  console.log(JSON.stringify({ ever, last: verdicts.at(-1) ?? [] }));
}
