import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gated, lines, Repo } from "../support/repo.ts";
import { Conversation, usage } from "../support/transcripts.ts";

const ARN = "arn:aws:bedrock:us-east-1:111122223333:inference-profile/us.anthropic.claude-haiku-4-5-20251001-v1:0";

function member(name, requests) {
  const repo = gated(undefined, { [name]: lines(2000) });
  return new Conversation(repo, `private-session-${requests}`)
    .denied(name)
    .delegate(`A private question on ${name}`, ARN, usage(9))
    .idle(requests)
    .save();
}

test("an export has no path, text or account, and exports add up to the team's report", () => {
  const team = [member("private.go", 5), member("private.py", 30)];
  const [first, second] = team.map((repo) => repo.runJson("report"));
  const texts = [
    team[0].run("report --export").out,
    team[1].run("report --export mine.json") && team[1].read("mine.json"),
  ];
  expect(texts.join()).not.toMatch(/private|111122223333|\/|platform-bulk/);

  const lead = new Repo({ "a.json": texts[0], "b.json": `\uFEFF${texts[1].replaceAll("\n", "\r\n")}` });
  const merged = lead.runJson("report --merge a.json b.json");
  for (const [key, total] of Object.entries(merged.usage.totals)) {
    expect(total).toBeCloseTo(first.usage.totals[key] + second.usage.totals[key], 8);
  }
  expect(merged).toMatchObject({
    decisions: { redirect: 2 },
    held_back: { followed_by: { delegation: 2 } },
    net_saving: { usd: expect.closeTo(first.net_saving.usd + second.net_saving.usd, 8) },
  });
  lead.run("report --merge a.json b.json --export team.json");
  expect(lead.runJson("report --merge team.json").usage).toEqual(merged.usage);
  lead.write({ "copy.json": texts[1] });
  expect(lead.runJson("report --merge a.json b.json a.json copy.json")).toEqual({
    ...merged,
    next_command: "token-optimizer forecast --merge a.json b.json a.json copy.json",
  });
  expect(lead.run("report --merge a.json a.json").err).toContain("is counted once");
});

test("an export of version 1 still opens", () => {
  const repo = new Repo({ "a.json": readFileSync(join(import.meta.dir, "../fixtures/export-v1.json")) });
  expect(repo.runJson("report --merge a.json")).toMatchObject({
    decisions: { redirect: 1 },
    usage: { totals: { requests: 8 } },
  });
});

test.each([
  ["{", "a.json:1: not valid JSON"],
  ['{"decisions": {}}', "not written by report --export"],
  ['{"format": "token-optimizer-export", "version": 3}', "upgrade token-optimizer"],
])("merging %s names the cause", (content, cause) => {
  expect(new Repo({ "a.json": content }).run("report --merge a.json")).toEqual({
    code: 1,
    out: "",
    err: expect.stringContaining(cause),
  });
});

test("the pages are self-contained, have charts, and keep users' text as text", () => {
  const name = "<img src=x onerror=alert(1)>\u001b[31m.go";
  const repo = member(name, 5);
  new Conversation(repo, "other").read(name, lines(2000)).idle(9).save();
  new Conversation(repo, "odd", "<script>alert(2)").idle(1).save();
  for (const command of ["report", "forecast"]) {
    expect(repo.run(`${command} --html page.html`)).toMatchObject({ code: 0, out: "" });
    const page = repo.read("page.html");
    expect(page).toContain("&lt;img src=x onerror=alert(1)&gt;");
    expect(page).toMatch(/prefers-color-scheme: dark.*class="estimated".*<svg/s);
    expect(page).not.toMatch(/<script|<img|<link|https?:|url\(|NaN|undefined/);
    expect(page + repo.run(command).out).not.toContain("\u001b");
  }
  expect(repo.run("report --html absent/page.html")).toMatchObject({
    code: 1,
    err: expect.stringContaining("could not write absent/page.html"),
  });
});
