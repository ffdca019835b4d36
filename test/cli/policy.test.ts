/** What `policy` chooses for a team, and what it does to the files in its folder. */

import { beforeAll, expect, test } from "bun:test";
import fs from "node:fs";
import { USER_CONFIG } from "../support/folders.ts";
import { CAN_MANAGE } from "../support/managed.ts";
import { Repo } from "../support/repo.ts";
import { exportAll, installPolicy, runJson, withClaudeHistory, withCodexHistory } from "../support/team.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

const SETTINGS = "out/claude/managed-settings.json";
const store = new Repo({ "exports/": "" });
const pausing = (files) => withClaudeHistory(new Repo(files), { pause: 10 });

beforeAll(() => {
  exportAll(store, {
    ana: pausing(),
    long: withClaudeHistory(new Repo(), { pause: 6, requests: 170, start: 20_000, growth: 2000 }),
    quick: withClaudeHistory(new Repo(), { pause: 1 }),
    gateway: pausing({ "~/.claude/settings.json": '{"env":{"ANTHROPIC_BASE_URL":"https://gateway.example.com"}}' }),
    decided: pausing({ "~/.claude/settings.json": '{"promptCacheTtl":"5m"}' }),
    cat: withCodexHistory(new Repo()),
    old: withCodexHistory(new Repo(), "0.120.0"),
  });
});

function createLead(names, files = {}) {
  const exports = names.map((name) => [`exports/${name}.json`, store.read(`exports/${name}.json`)]);
  return new Repo({ ...Object.fromEntries(exports), ...files });
}

const write = (lead, flags = "") => runJson(lead, `policy --out out --merge exports ${flags}`.trim());
const findRow = (rows, lever, client = "claude") => rows.find((one) => one.lever === lever && one.client === client);

test("a value that pays for everybody is enforced, and nothing is written outside the folder", () => {
  const lead = createLead(["ana", "long"]);
  const before = lead.snapshot();
  expect(write(lead, "--dry-run").applied).toBe(false);
  expect(lead.snapshot()).toEqual(before);
  const { levers, monthly_saving_usd, monthly_bill_usd } = write(lead);
  expect(lead.json(SETTINGS)).toMatchObject({ promptCacheTtl: "1h", autoCompactWindow: 250_000 });
  expect(levers.map(({ lever }) => lever)).toEqual(["prefix", "context_window", "cache_ttl"]);
  expect(monthly_saving_usd.expected).toBeGreaterThan(0);
  expect(monthly_saving_usd.expected).toBeLessThan(monthly_bill_usd);
  expect(Object.fromEntries(Object.entries(lead.snapshot()).filter(([path]) => !path.startsWith("/repo/out")))).toEqual(
    before,
  );
  expect(write(lead).changes).toEqual([]);
});

test("a value that pays for the team and costs one person more is left to each", () => {
  const lead = createLead(["ana", "long", "quick"]);
  expect(findRow(write(lead, "--with cache_ttl").left_out, "cache_ttl").why).toBe("it would cost quick more");
  expect(lead.read(SETTINGS) + lead.read("out/token-optimizer/config.yaml")).not.toMatch(/ttl/i);
});

test.each(["gateway", "decided"])("the plugin stands in for a setting that does not suit: %s", (name) => {
  const [alone, lead] = [write(createLead(["ana"])), createLead(["ana", name])];
  const row = findRow(write(lead).levers, "cache_ttl");
  expect(row.delivery).toBe("plugin");
  expect(lead.json(SETTINGS).promptCacheTtl).toBeUndefined();
  expect(row.predicted.usd_per_month).toEqual(findRow(alone.levers, "cache_ttl").predicted.usd_per_month);
});

test("nothing is enforced on somebody whose export says nothing of their machine", () => {
  const lead = createLead(["ana", "long"]);
  lead.edit("exports/long.json", (text) =>
    JSON.stringify(JSON.parse(text), (key, value) => (key === "offers" ? undefined : value)),
  );
  const { levers, without_plan } = write(lead);
  expect(without_plan).toEqual(["long"]);
  expect(levers.map(({ delivery }) => delivery)).toEqual(["plugin", "plugin"]);
});

test("a quality lever is taken only when named, and not where one version in use would refuse to start", () => {
  expect(findRow(write(createLead(["ana"])).left_out, "model").why).toContain("--with model");
  const lead = createLead(["ana"]);
  write(lead, "--with model");
  expect(lead.json(SETTINGS).model).toBe("sonnet");

  const offers = JSON.stringify(store.json("exports/old.json"));
  expect(offers).toMatch(/"id":"subagent_model_codex=[^"]+","shares":\[[^\]]+\],"obstacle":"unsupported"/);
  const mixed = createLead(["cat", "old"]);
  // Both have subagents to move, as far as their exports say.
  for (const name of ["cat", "old"]) {
    const paying = '$1[{"low":0.1,"expected":0.1,"high":0.1}]';
    mixed.edit(`exports/${name}.json`, (text) =>
      JSON.stringify(JSON.parse(text)).replace(/("id":"subagent_model_codex=[^"]+","shares":)\[[^\]]+\]/g, paying),
    );
  }
  expect(findRow(write(mixed, "--with subagent_model").left_out, "subagent_model", "codex").why).toEndWith(
    "rule it out for old",
  );
  expect(mixed.read("out/codex/config.toml")).toBe("model_auto_compact_token_limit = 245000\n");
});

test("a holdout moves the levers into the plugin, and is kept by the next run", () => {
  const lead = createLead(["ana", "long"]);
  write(lead, "--holdout 10");
  const { levers, holdout_percent } = write(lead);
  expect([holdout_percent, ...new Set(levers.map(({ delivery }) => delivery))]).toEqual([10, "plugin"]);
  expect(Object.keys(lead.json(SETTINGS))).toEqual(["extraKnownMarketplaces", "enabledPlugins", "hooks"]);
  expect(lead.read("out/token-optimizer/config.yaml")).toContain("holdout_percent: 10");
});

test("a lever stays, with its date, once the exports no longer show it to pay, until it is left out", () => {
  const lead = createLead(["ana", "long"]);
  const first = findRow(write(lead).levers, "context_window");
  fs.rmSync(lead.path("exports/long.json"));
  expect(findRow(write(lead).levers, "context_window")).toEqual(first);
  write(lead, "--without context_window");
  expect(Object.keys(lead.json(SETTINGS))).toEqual(["promptCacheTtl", "extraKnownMarketplaces", "enabledPlugins"]);
});

test.each([
  ["plain", (text) => text],
  ["CRLF and a byte-order mark", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("existing files are only added to, their values stand, and undo gives them back: %s", (_, vary) => {
  const own = {
    "claude/managed-settings.json": vary(
      '{\n\t"autoCompactWindow":300000,\n\t"strictKnownMarketplaces": [\n\t\t{"source": "skills-dir"}\n\t],\n\t"hooks": {}\n}\n',
    ),
    "codex/config.toml": vary('# Ours\nmodel = "gpt-6.2-sol" # agreed\n\n[otel]\nenvironment = "prod"\n'),
    "token-optimizer/config.yaml": vary("# Ours\nversion: 1\n"),
  };
  const lead = createLead(["ana", "long", "cat"], own);
  const { left_out, changes } = write(
    lead,
    Object.keys(own)
      .map((name) => `--into ${name}`)
      .join(" "),
  );
  expect(findRow(left_out, "context_window").why).toBe("your own claude/managed-settings.json sets autoCompactWindow");
  expect(changes.find(({ path }) => path === "codex/config.toml").patch.match(/^[-+].*/gm)).toEqual([
    "+model_auto_compact_token_limit = 245000",
  ]);
  for (const [name, text] of Object.entries(own)) {
    const merged = lead.read(`out/${name}`);
    expect(merged.length).toBeGreaterThan(text.length);
    expect([...merged].reduce((kept, letter) => kept + Number(letter === text[kept]), 0)).toBe(text.length);
    expect(lead.read(name)).toBe(text);
  }
  expect(write(lead).changes).toEqual([]);

  runJson(lead, "policy --out out --undo");
  const left = [...new Bun.Glob("**").scanSync({ cwd: lead.path("out"), dot: true })];
  expect(Object.fromEntries(left.map((name) => [name, lead.read(`out/${name}`)]))).toEqual(own);
});

test("the plugin's path follows --system", () => {
  const lead = createLead(["ana"]);
  write(lead, "--system windows");
  expect(lead.read(SETTINGS)).toContain('"C:/Program Files/ClaudeCode/token-optimizer-policy"');
});

test.each([
  ["policy --merge exports", 2, "name the folder"],
  ["policy --out out", 1, "no saving can be estimated"],
  ["policy --out out --undo", 1, "holds no policy"],
  ["policy --out out --merge exports --with keep_warm", 2, "fitted to each person"],
  ["policy --out out --merge exports --into broken.json", 1, "managed-settings.json"],
  ["policy --out out --merge exports --into absent.json", 1, "does not exist"],
  ["policy --out linked --merge exports", 1, "leads out of"],
])("%s is refused, and writes nothing", (args, code, cause) => {
  const lead = createLead(["ana"], { "broken.json": '{"a":', "elsewhere/": "" }).link("linked/claude", "../elsewhere");
  const result = lead.run(args);
  expect([result.code, result.err]).toEqual([code, expect.stringContaining(cause)]);
  expect([lead.has("out"), fs.readdirSync(lead.path("elsewhere"))]).toEqual([false, []]);
});

test.if(CAN_MANAGE)("status and doctor follow the policy on a machine, and the user's config lies over it", () => {
  const lead = createLead(["ana"]);
  write(lead);
  const repo = new Repo();
  installPolicy(repo, lead.path("out"));
  const listApplied = () => runJson(repo, "status").applied.map((row) => [row.lever, row.by_policy, row.applied_utc]);
  const first = listApplied();
  expect(first.map(([lever, byPolicy]) => `${lever} ${byPolicy}`)).toEqual(["prefix true", "cache_ttl true"]);
  installPolicy(repo, lead.path("out"));
  expect(listApplied()).toEqual(first);

  repo.write({ [USER_CONFIG]: "deferred_tools_claude: []\n" });
  expect(listApplied()).toEqual(first.slice(1));
  expect(repo.run("doctor").out).toContain("left to deferred_tools_claude in your own config");

  // The client ignores the file beside a policy from its server.
  repo.write({ "~/.claude/remote-settings.json": '{"cleanupPeriodDays":30}' });
  for (const command of ["status", "doctor"]) {
    const { code, out } = repo.run(command);
    expect([code, out]).toEqual([1, expect.stringContaining("lack promptCacheTtl")]);
  }
});

test.if(CAN_MANAGE)("an enforced lifetime has a realised saving, although a managed setting now decides it", () => {
  const lead = createLead(["ana"]);
  write(lead);
  const repo = pausing();
  installPolicy(repo, lead.path("out"));
  const written = { ...usage(0, 100_000), cache_creation: { ephemeral_1h_input_tokens: 100_000 } };
  const rows = [written, usage(0, 0, 100_000), usage(0, 0, 100_000)].map((used, index) =>
    answer(`later-${index}`, used, { timestamp: new Date(Date.now() + 1000 + index * 600_000).toISOString() }),
  );
  claudeLog(repo, "later", rows);
  // Three writes at $0.50 have become one at $0.80 and two reads at $0.02.
  expect(findRow(runJson(repo, "status").applied, "cache_ttl").realised_saving_usd).toBeCloseTo(0.66, 2);
});

test("undo deletes neither an edited file nor one outside the folder", () => {
  const lead = createLead(["ana"]);
  write(lead);
  const record = lead.read("out/token-optimizer/policy.json");
  lead.write({ "POLICY.md": lead.read("out/POLICY.md") });
  lead.write({
    "out/token-optimizer/policy.json": record.replace('"POLICY.md"', JSON.stringify(lead.path("POLICY.md"))),
  });
  expect(lead.run("policy --out out --undo").err).toContain("leads out of");
  lead.write({ "out/token-optimizer/policy.json": record, "out/POLICY.md": "Ours.\n" });
  runJson(lead, "policy --out out --undo");
  expect([lead.has("POLICY.md"), fs.readdirSync(lead.path("out"))]).toEqual([true, ["POLICY.md"]]);
});

test("a folder for exports in the organisation's config brings the hooks that fill it", () => {
  const lead = createLead(["quick"], { "out/token-optimizer/config.yaml": "export_folder: /srv/exports\n" });
  expect(write(lead, "--without prefix").levers).toEqual([]);
  for (const file of [SETTINGS, "out/codex/hooks.json"])
    expect(Object.keys(lead.json(file).hooks)).toEqual(["UserPromptSubmit"]);
});

test.if(CAN_MANAGE)("exports from the managed machines leave the policy as it is", () => {
  const [lead, long] = [
    createLead([]).write({ "exports/": "" }),
    withClaudeHistory(new Repo(), { pause: 6, requests: 170, start: 20_000, growth: 2000 }),
  ];
  exportAll(lead, { long });
  expect(write(lead).levers.filter(({ delivery }) => delivery === "enforced")).toHaveLength(2);
  installPolicy(long, lead.path("out"));
  exportAll(lead, { long });
  expect(write(lead).changes).toEqual([]);
});
