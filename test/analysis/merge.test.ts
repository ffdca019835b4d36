import { expect, test } from "bun:test";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { shortHash } from "../../src/lib/text.ts";
import { DATA_FOLDER } from "../support/folders.ts";
import { LOG, Repo } from "../support/repo.ts";
import { answer, claudeLog, OPUS, usage } from "../support/transcripts.ts";

const HAIKU = "claude-haiku-4-5";
const fixture = (name) => readFileSync(join(import.meta.dir, `../fixtures/${name}.json`), "utf8");

/** A conversation with a request every five hours from 1 December on, each of which finds the cache cold or warm. */
function talk(repo, session, count = 20, extra = {}) {
  const rows = Array.from({ length: count }, (_, step) => [
    { type: "user", message: { content: "Go on" }, ...extra },
    answer(
      `${session}-${step}`,
      step % 3 ? usage(5, 900, 20_000 + 900 * step, 300) : usage(5, 20_900 + 900 * step, 0, 300),
      {
        timestamp: new Date(Date.parse("2026-12-01T01:00Z") + step * 5 * 3_600_000).toISOString(),
        model: step % 7 === 6 ? HAIKU : OPUS,
        ...extra,
      },
    ),
  ]);
  return claudeLog(repo, session, rows.flat());
}

const exportOf = (repo, flags = "", env = {}) => repo.run(`report ${flags} --export -`.split(/ +/), { env }).out;
const leadWith = (...texts) => new Repo(Object.fromEntries(texts.map((text, place) => [`in/${place}.json`, text])));
const merge = (...texts) => leadWith(...texts).runJson("report --merge in");
const bill = ({ usage: { totals }, causes }) => ({
  ...totals,
  cost_usd: totals.cost_usd.toFixed(6),
  causes: Object.fromEntries(causes.map(({ id, cost_usd }) => [id, cost_usd.toFixed(6)])),
});
const spend = (report) => ({ ...bill(report), causes: undefined });
const names = ({ statement }) => statement.people.map(({ person }) => person).sort();

test("spend counts once, whatever the periods, projects and time zones of its exports", () => {
  const ana = talk(talk(new Repo(), "here"), "elsewhere", 9, { cwd: "/elsewhere" });
  const whole = ana.runJson("report --all-projects");
  expect(bill(merge(exportOf(ana, "--all-projects")))).toEqual(bill(whole));
  const parts = [
    exportOf(ana, "--all-projects --until 2026-12-02T14:00"),
    exportOf(ana, "--all-projects --since 2026-12-02T06:00", { TZ: "Asia/Tokyo" }),
    exportOf(ana),
  ];
  const merged = merge(...parts);
  expect([spend(merged), names(merged).length]).toEqual([spend(whole), 1]);

  const team = leadWith(parts[0], parts[2]).run("report --merge in --export -").out;
  expect(spend(merge(team, ...parts))).toEqual(spend(whole));
});

test("a person's machines add up, and a copied home or a new history adds only what is new", () => {
  const [laptop, desktop, copy] = [talk(new Repo(), "a"), talk(new Repo(), "b", 7), new Repo()];
  const first = exportOf(laptop, "--label Ana");
  cpSync(join(laptop.home, ".claude"), join(copy.home, ".claude"), { recursive: true });
  talk(copy, "a", 25);
  rmSync(laptop.path(DATA_FOLDER), { recursive: true });
  const lead = leadWith(first, exportOf(desktop, "--label ANA"), exportOf(copy, "--all-projects"), exportOf(laptop));
  const merged = lead.runJson("report --merge in");
  expect([merged.usage.totals.requests, names(merged)]).toEqual([32, ["Ana"]]);
  expect(merged.next_command).toBe("token-optimizer forecast --merge in");
  const baselines = [desktop.runJson("forecast"), laptop.runJson("forecast"), copy.runJson("forecast --all-projects")];
  expect(lead.runJson("forecast --merge in").plan.baseline_usd).toBeCloseTo(
    baselines[0].plan.baseline_usd + baselines[2].plan.baseline_usd,
  );
});

test("git's address joins a person's machines, and is not in the export", () => {
  const texts = ["Ana@example.com", "ana@example.com", "ben@example.com"].map((email, place) => {
    const repo = talk(new Repo({ "~/.gitconfig": `[user]\nemail = ${email}\n` }), `talk-${place}`, 2);
    return exportOf(repo, "", { PATH: process.env.PATH });
  });
  expect(texts.join()).not.toMatch(/example|talk-/);
  expect(names(merge(...texts))).toEqual(["1.json", "2.json"]);
});

test("a merge is cut and priced as the machine's own report would be, causes included", () => {
  const ana = talk(new Repo(), "a");
  const lead = leadWith(exportOf(ana));
  const days = "--since 2026-12-02 --until 2026-12-03";
  expect(bill(lead.runJson(`report --merge in ${days}`))).toEqual(bill(ana.runJson(`report ${days}`)));
  const hours = "--since 2026-12-02T03:00 --until 2026-12-03T12:00";
  expect(spend(lead.runJson(`report --merge in ${hours}`))).toEqual(spend(ana.runJson(`report ${hours}`)));

  const listed = lead.runJson("forecast --merge in").plan.baseline_usd;
  expect(lead.runJson(`forecast --merge in ${days}`).plan.baseline_usd).toBeLessThan(listed / 2);
  const setPrice = (long = "") => {
    const price = `{ input: 1, output: 90, cache_read: 0.5, cache_write: 2${long} }`;
    for (const repo of [ana, lead]) repo.write({ ".token-optimizer.yaml": `prices:\n  ${OPUS}: ${price}\n` });
  };
  setPrice();
  const [merged, own] = [lead.runJson(`report --merge in ${days}`), ana.runJson(`report ${days}`)];
  expect(spend(merged)).toEqual(spend(own));
  // A cause's uncached input and its cache writes are priced as one, which moves a little between causes.
  expect(merged.causes).toMatchObject(own.causes.map(({ id, share }) => ({ id, share: expect.closeTo(share, 3) })));
  expect(lead.runJson("forecast --merge in").plan.baseline_usd).not.toBeCloseTo(listed);
  setPrice(", long: { above: 30000, input: 3, output: 99 }");
  expect(spend(lead.runJson("report --merge in"))).toEqual(spend(ana.runJson("report")));
});

test("a running total that has grown is counted once", () => {
  const text = exportOf(talk(new Repo(), "a", 1));
  const withTotal = (key, time, made_utc) => {
    const file = JSON.parse(text);
    const [source] = file.sources;
    const [run] = source.conversations[0].runs;
    source.kinds.push({ actor: "parent", total: true });
    run.requests.push([key, run.requests[0][1] + time, 1, 1000 * key, 0, 0, 0, 0, key]);
    return JSON.stringify({ ...file, sources: [{ ...source, made_utc }] });
  };
  const merged = merge(withTotal(1, 10, "2026-12-02T00:00:00Z"), withTotal(2, 20, "2026-12-03T00:00:00Z"));
  expect(merged.usage.totals.input_tokens).toBe(2005);
});

test("exports of version 1 that overlap count once, and any that may overlap are named", () => {
  const [early, late] = [fixture("export-0.3.0-early"), fixture("export-0.3.0-late")];
  const ana = talk(new Repo(), "a");
  const lead = leadWith(early, late);
  expect(spend(lead.runJson("report --merge in"))).toEqual(spend(ana.runJson("report")));
  expect(lead.run("report --merge in").err).toMatch(/\d\.json overlaps \d\.json/);
  expect(spend(merge(early, late, exportOf(ana, "--since 2026-12-03")))).toEqual(spend(ana.runJson("report")));
  expect(spend(lead.runJson("report --merge in --since 2026-12-03"))).toEqual(
    spend(ana.runJson("report --since 2026-12-03")),
  );

  const other = JSON.parse(early);
  other.spend = other.spend.map((row) => ({ ...row, output_tokens: row.output_tokens + 1 }));
  expect(merge(early, JSON.stringify(other)).warnings).toEqual([expect.stringContaining("counted twice")]);
  const labelled = [
    { ...JSON.parse(early), label: "Ana" },
    { ...other, label: "Ben" },
  ];
  expect(merge(...labelled.map((one) => JSON.stringify(one))).warnings).toEqual([]);
});

test("a folder's other files are named, and cost nothing else", () => {
  const text = exportOf(talk(new Repo(), "a", 3));
  const empty = JSON.stringify({ ...JSON.parse(fixture("export-0.3.0-early")), spend: null });
  const bad = {
    "in/half.json": text.slice(0, 900),
    "in/foreign.json": "[1]",
    "in/newer.json": text.replace('"version": 2', '"version": 3'),
    "in/damaged.json": text.replace('"requests":[[', '"requests":[["x",'),
    "in/empty.json": empty,
    "in/notes.txt": "hello",
  };
  const lead = new Repo({ ...bad, "in/sub/ANA.JSON": text, "in/.DS_Store": "x", "in/a.json.token-optimizer-tmp": "{" });
  const { code, out, err } = lead.run("report --merge in --json");
  const { usage: used, skipped_files, scope } = JSON.parse(out);
  expect([code, used.totals.requests, scope]).toEqual([0, 3, "1 export, added up, 6 files left out"]);
  expect(skipped_files.map(({ path }) => path).sort()).toEqual(Object.keys(bad).sort());
  for (const name of Object.keys(bad)) expect(err).toContain(name);

  expect(lead.run("report --merge in/empty.json")).toMatchObject({
    code: 1,
    err: expect.stringContaining("nothing in it"),
  });
  expect(lead.write({ "none/": "" }).run("forecast --merge none").code).toBe(1);
  expect(lead.run("report --export mine.json")).toMatchObject({
    code: 1,
    err: expect.stringContaining("nothing to export"),
  });
  expect(lead.has("mine.json")).toBe(false);
});

test("a conversation is in the holdout's comparison once, as its fullest copy", () => {
  const line = `2026-12-01T00:00:00Z\tassigned\t-\tgroup=holdout client=claude conversation=${shortHash("a")}\t-\n`;
  const ana = talk(new Repo({ ".token-optimizer.yaml": "holdout_percent: 50\n", [LOG]: line }), "a");
  const merged = merge(exportOf(ana), exportOf(ana, "--until 2026-12-02"));
  expect(merged).toMatchObject({ decisions: { assigned: 1 }, holdout: { conversations: { gated: 0, holdout: 1 } } });
  expect(merged.holdout.mean_usd.holdout).toBeCloseTo(merged.usage.totals.cost_usd, 8);
});
