/** What a plan says about how a change would reach the client, and what `setup` then writes. */

import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { USER_CONFIG } from "../support/folders.ts";
import { CAN_MANAGE } from "../support/managed.ts";
import { BINARY, Repo } from "../support/repo.ts";
import { answer, claudeLog, usage, withLongConversations } from "../support/transcripts.ts";

const findRow = ({ levers }, id) => levers.find((row) => row.id === id && row.change);

test.each([
  ["subagent_model", "subagent_model_codex=gpt-6.1-terra"],
  ["prefix", "disabled_features_codex=[subagents]"],
  ["service_tier", "service_tier=standard"],
])("no flag gives an old Codex the key of %s", (lever, setting) => {
  const repo = new Repo().fakeClient("codex", "codex-cli 0.120.0");
  const result = repo.runJson(`optimize --set ${setting} --yes`);
  expect(findRow(result, lever)).toMatchObject({ verdict: "blocked", obstacle: expect.stringContaining("is 0.120.0") });
  expect(result.changes).toEqual([]);
});

test("nor does a config that is written by hand, and a key goes again once an older version shows", () => {
  const repo = new Repo({ [USER_CONFIG]: "service_tier: standard\ncontext_window_codex: 245000\n" });
  const setUp = (version) => {
    repo.fakeClient("codex", version).run("setup --scope user --client codex --mode off");
    return Object.keys(Bun.TOML.parse(repo.read("../home/.codex/config.toml"))).sort();
  };
  expect(setUp("0.120.0")).toEqual(["model_auto_compact_token_limit"]);
  expect(setUp("0.177.4")).toEqual(["model_auto_compact_token_limit", "service_tier"]);
  expect(setUp("0.120.0")).toEqual(["model_auto_compact_token_limit"]);
});

test("no flag gives a gateway the hour", () => {
  const repo = new Repo().fakeClient("claude", "2.1.358");
  const result = repo.runJson("optimize --set cache_ttl=1h --yes", {
    env: { ANTHROPIC_BASE_URL: "http://gateway.test" },
  });
  expect(findRow(result, "cache_ttl").obstacle).toContain("gateway.test is not known to take");
  expect(result.changes).toEqual([]);
});

test("the plan says that a window outlasts being switched off, only where it must be a setting", () => {
  const findCaveat = (version) =>
    findRow(withLongConversations(new Repo().fakeClient("claude", version)).runJson("forecast"), "context_window")
      .caveat;
  expect(findCaveat("2.1.358")).not.toContain("outlasts");
  expect(findCaveat("2.1.280")).toContain("outlasts enabled: false");
});

test.if(CAN_MANAGE).each([
  ["config.toml", "context_window", true],
  ["managed_config.toml", "context_window", null],
  ["config.toml", "turn_compaction", true],
  ["managed_config.toml", "turn_compaction", null],
])("a value in /etc/codex/%s is a choice like any other for %s", (name, lever, mayReplace) => {
  const repo = new Repo().fakeClient("codex", "0.177.4");
  const etc = join(repo.folder, "etc");
  mkdirSync(join(etc, "codex"), { recursive: true });
  writeFileSync(
    join(etc, "codex", name),
    "model_auto_compact_token_limit = 400000\nmodel_post_turn_compact_threshold_percent = 90\n",
  );
  repo.write({ [USER_CONFIG]: "context_window_codex: 245000\nturn_compaction_percent_codex: 51\n" });
  const script = `${Bun.which("mount")} --bind "$0" /etc && exec "$@"`;
  const command = [
    Bun.which("unshare"),
    "-rm",
    "/bin/sh",
    "-c",
    script,
    etc,
    BINARY,
    "optimize",
    `--only=${lever}`,
    "--json",
  ];
  const row = findRow(JSON.parse(Bun.spawnSync(command, { cwd: repo.root, env: repo.env }).stdout), lever);
  expect([row.verdict, row.needs_consent]).toEqual(["blocked", mayReplace]);
  expect(row.obstacle).toContain(`/etc/codex/${name}`);
});

test.each([
  ["context_window_claude=250000", { autoCompactWindow: 150_000 }, "CLAUDE_CODE_AUTO_COMPACT_WINDOW"],
  ["cache_ttl=1h", { promptCacheTtl: "5m" }, "CLAUDE_CODE_PROMPT_CACHE_TTL"],
  ["subagent_model_claude=haiku", { env: { CLAUDE_CODE_SUBAGENT_MODEL: "opus" } }, "CLAUDE_CODE_SUBAGENT_MODEL"],
])("--set %s overrules the user's value and leaves it in their file, but never policy", (setting, own, variable) => {
  const apply = (name) => {
    const repo = new Repo({ [`~/.claude/${name}`]: JSON.stringify(own) });
    claudeLog(repo, "a", [answer("a", usage(9000))]).run(`optimize --set ${setting} --yes`);
    expect(repo.json(`../home/.claude/${name}`)).toMatchObject(own);
    const facts = { kind: "open", interactive: false, state: { limits: [] } };
    const reply = repo.reply({ hook_event_name: "Mod", protocol: 1, session_id: "session", cwd: repo.root, facts });
    return reply?.effects[0].values;
  };
  expect(apply("settings.json")).toEqual({ [variable]: setting.split("=")[1] });
  expect(apply("remote-settings.json")).toBeUndefined();
});
