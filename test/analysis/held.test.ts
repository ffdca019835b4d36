import { expect, test } from "bun:test";
import { gated, lines } from "../support/repo.ts";
import { Conversation, OPUS, usage } from "../support/transcripts.ts";

const BIG = lines(2000);
const HAIKU = "claude-haiku-5-5";
const start = (files = {}) => new Conversation(gated(undefined, { "a.go": BIG, ...files }), "session");
const reportOf = (conversation) => conversation.save().runJson("report");

test("each held-back read shows what followed it", () => {
  const names = ["a.go", "sub/a.go", "c.go", "d.go", "e.go"];
  const talk = start(Object.fromEntries(names.map((name) => [name, BIG])));
  for (const name of names) talk.denied(name);
  talk.read("a.go", lines(50), { limit: 50 }).read("sub/a.go", BIG).delegate("What is in c.go?", HAIKU, usage(9));
  talk.call("Bash", { command: "sed -n 1,9p d.go" }, lines(9)).compact().read("e.go", BIG);
  const { held_back: held } = reportOf(talk);
  expect(held.reads.map(({ followed_by }) => followed_by.join())).toEqual([
    "ranged_read",
    "repeat",
    "delegation",
    "ranged_read",
    "nothing",
  ]);
  expect(held).toMatchObject({ count: 5, followed_by: { ranged_read: 2, repeat: 1, delegation: 1, nothing: 1 } });
});

test("the saving is what stayed out of the requests that followed, less what stood in for it", () => {
  const report = reportOf(
    start()
      .denied("a.go")
      .delegate("Read a.go", HAIKU, usage(30_000, 0, 0, 1000))
      .idle(40),
  );
  const { basis, usd, share_of_bill: share, balance_usd: balance } = report.net_saving;
  expect(balance.kept_out).toBeCloseTo((BIG.length / 2.4) * (5 + 40 * 0.2) * 1e-6, 6);
  expect(balance.workers).toBeCloseTo((30_000 * 0.1 + 1000 * 0.5) * 1e-6, 6);
  expect(Math.min(balance.our_messages, balance.later_reads, balance.extra_requests)).toBeGreaterThan(0);
  expect([basis, share]).toEqual(["estimated", expect.closeTo(usd / report.usage.totals.cost_usd, 6)]);
  expect(usd).toBeGreaterThan(0.4);
});

test("a repeat makes the saving negative, and the report says so", () => {
  const repo = start().denied("a.go").read("a.go", BIG).idle(40).save();
  expect(repo.runJson("report").net_saving.usd).toBeLessThan(0);
  expect(repo.run("report").out).toMatch(/Net saving +~ -\$0\.\d+ +estimated.*has cost more than it saved/s);
});

test("nothing is saved past a compaction or the conversation's end", () => {
  const keptOut = (talk) => reportOf(talk).net_saving.balance_usd.kept_out;
  expect(keptOut(start().denied("a.go"))).toBe(0);
  expect(keptOut(start().denied("a.go").idle(3).compact().idle(50))).toBeCloseTo(
    keptOut(start().denied("a.go").idle(3)),
    9,
  );
});

test("no saving is claimed for text that would never have arrived", () => {
  const talk = start({ "long.go": lines(6000) });
  for (const command of ["cat huge.txt | head -20", "cat huge.txt"]) {
    expect(talk.repo.bash(command)).toBeUndefined();
    talk.call("Bash", { command }, lines(20));
  }
  expect(reportOf(talk.idle(5))).toMatchObject({ held_back: { count: 0 }, net_saving: { usd: null } });

  const { delivered_bytes: page } = talk.repo.runJson("explain long.go");
  expect(page).toBeLessThan(0.5 * lines(6000).length);
  expect(reportOf(talk.denied("long.go").idle(1)).net_saving.balance_usd.kept_out).toBeCloseTo((page / 2.4) * 5e-6, 6);
});

test("without a transcript or a price the saving is unavailable, not zero", () => {
  const { repo } = start().denied("a.go");
  expect(repo.runJson("report")).toMatchObject({
    held_back: { count: 1, traced: 0 },
    net_saving: { basis: "unavailable", usd: null },
  });
  const unpriced = reportOf(new Conversation(repo, "other", "mystery-1").denied("a.go").idle(3));
  expect(unpriced).toMatchObject({ held_back: { traced: 1 }, net_saving: { usd: null } });
});

test("a worker that is configured as Haiku and runs on Opus is flagged", () => {
  const repo = start().delegate("One.", HAIKU, usage(1)).delegate("Two.", OPUS, usage(1)).save();
  expect(repo.runJson("report").usage.worker_models).toMatchObject([
    { model: OPUS, requested: "haiku", mismatch: true },
    { model: HAIKU, mismatch: false },
  ]);
  expect(repo.run("report").out).toContain(`MISMATCH: platform-bulk-reader ran on ${OPUS}`);
});

test("--all-projects finds other repositories' decisions from anywhere", () => {
  const repo = start().denied("a.go").idle(3).save();
  const report = repo.runJson("report --all-projects", { cwd: repo.folder });
  expect(report).toMatchObject({ decisions: { redirect: 1 }, held_back: { traced: 1 } });
  expect(repo.runJson("report --since 2999-01-01").decisions).toEqual({});
});
