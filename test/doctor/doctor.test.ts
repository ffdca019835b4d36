import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { listHookEntries } from "../../src/changes/hook-entries.ts";
import { computeTrustHash } from "../../src/clients/codex/trust.ts";
import { setup } from "../support/install.ts";
import { CONFIG, lines, Repo } from "../support/repo.ts";

const READER = ".claude/agents/platform-bulk-reader.md";
const SETTINGS = ".claude/settings.json";
const FIXTURE = ".token-optimizer/probe/fixture.json";
const PROBED = {
  probe_version: 1,
  client_version: "2.1.358",
  delegation_verified: true,
  worker_model_requested: "haiku",
  worker_model_resolved: "claude-haiku-5-5",
};

/** The checks by label, and the exit code. */
function doctor(repo, options) {
  const { code, out } = repo.run("doctor --json", options);
  const { repository, clients } = JSON.parse(out);
  const checks = [...repository, ...clients.flatMap((client) => client.checks)];
  for (const check of checks) expect(Boolean(check.fix)).toBe(check.status !== "ok");
  return { code, ...Object.fromEntries(checks.map(({ label, status, value }) => [label, `${status}: ${value}`])) };
}

const healthy = () =>
  setup(new Repo({ "big.txt": lines(600) }), "claude", { mode: "redirect" })
    .fakeClient("claude", "2.1.358 (Claude Code)")
    .write({ [FIXTURE]: JSON.stringify(PROBED) });

test("a healthy install has each fact on a line of its own, and doctor changes nothing", () => {
  const repo = healthy();
  const before = repo.snapshot();
  const { code, out } = repo.run("doctor --verbose");
  expect(code).toBe(0);
  for (const line of [
    /^delegation verified: +yes/m,
    /^worker model requested: +haiku \(config; frontmatter agrees\)$/m,
    /^worker model observed: +claude-haiku-5-5 .*not proof/m,
    /^read redirection active: +yes$/m,
    /^default read limit: +no line limit/m,
    /^hook command: +works; latency \d/m,
    /^hook last fired: +never/m,
    /^worker budgets: +delegations=3 retries=1 seconds=120 \(instruction-only/m,
  ]) {
    expect(out).toMatch(line);
  }
  expect(repo.snapshot()).toEqual(before);
  repo.bash("ls");
  expect(doctor(repo)["hook last fired"]).toMatch(/^ok: \d{4}-/);
});

test("a client upgrade voids the probe", () => {
  expect(doctor(healthy().fakeClient("claude", "2.2.0"))).toMatchObject({
    "delegation verified": "warning: no (probed on 2.1.358, but 2.2.0 is installed)",
    "worker model observed": expect.stringContaining("unverified"),
  });
});

test("a worker that runs on another model is flagged, until the config asks for that model", () => {
  const repo = healthy();
  repo.readFile("big.txt", {}, { agent_id: "a", agent_type: "platform-bulk-reader", model: "claude-opus-5-6" });
  expect(doctor(repo)).toMatchObject({
    code: 1,
    "worker model observed": expect.stringMatching(/^broken: claude-opus-5-6 .*NOT THE REQUESTED haiku/),
  });
  expect(doctor(setup(repo, "claude", { model: "sonnet" })).code).toBe(0);
});

test.each([
  [
    "config",
    ":6: mode: must be one of",
    (repo) => repo.edit(CONFIG, (text) => text.replace("mode: redirect", "mode: loud")),
  ],
  [
    "worker model requested",
    "FRONTMATTER DISAGREES: opus",
    (repo) => repo.edit(READER, (text) => text.replace("haiku", "opus")),
  ],
  ["worker model requested", "no agent is named", (repo) => repo.edit(READER, (text) => `# a line above\n${text}`)],
  [
    "delegation verified",
    "probe failed",
    (repo) => repo.write({ [FIXTURE]: JSON.stringify({ ...PROBED, delegation_verified: false }) }),
  ],
  ["hook registered", "no entry of ours", (repo) => repo.write({ [SETTINGS]: "{}" })],
  ["hook registered", "a comment", (repo) => repo.edit(SETTINGS, (text) => `// note\n${text}`)],
  [
    "hooks allowed",
    "disableAllHooks in .claude/settings.local.json",
    (repo) => repo.write({ ".claude/settings.local.json": '{"disableAllHooks":true}' }),
  ],
  [
    "hooks allowed",
    "disableAllHooks in /",
    (repo) => repo.write({ "~/.claude/settings.json": '{"disableAllHooks":true}' }),
  ],
  [
    "hook command",
    "did not see a large read",
    (repo) => rmSync(`${repo.bin}/token-optimizer`) ?? repo.fakeClient("token-optimizer", ""),
  ],
  [
    "state folder",
    "cache is missing",
    (repo) => repo.edit(CONFIG, (text) => text.replace(".token-optimizer/state", "cache")),
  ],
  ["manifest drift", "interrupted", (repo) => repo.write({ ".token-optimizer/installed.sha256.pending": "" })],
])("%s is broken: %s", (label, text, damage) => {
  const repo = healthy();
  damage(repo);
  const result = doctor(repo);
  expect(result[label]).toStartWith("broken: ");
  expect(result[label]).toContain(text);
  expect(result.code).toBe(1);
});

test("an edit is drift and no more, and an edited command is not run", () => {
  const repo = healthy().edit(READER, (text) => `${text}More.`);
  repo.edit(SETTINGS, (text) => text.replace('"command": "echo', `"command": ": > ${repo.path("ran")}; echo`));
  expect(doctor(repo)).toMatchObject({
    code: 0,
    "manifest drift": `warning: ${READER} (locally modified)`,
    "hook registered": expect.stringContaining("not run"),
  });
  expect(repo.has("ran")).toBe(false);
});

test("with nothing set up it says so", () => {
  expect(doctor(new Repo())).toMatchObject({ code: 1, config: expect.stringContaining("no .token-optimizer.yaml") });
});

describe("Copilot CLI", () => {
  const installed = (version) => setup(new Repo(), "copilot-cli", { mode: "redirect" }).fakeClient("copilot", version);

  test("does not run the hook until the folder is trusted", () => {
    const repo = installed("1.0.102");
    expect(doctor(repo)).toMatchObject({
      code: 1,
      trust: expect.stringContaining("does not run"),
      "read redirection active": 'ok: no (see "trust")',
    });
    repo.write({ "~/.copilot/config.json": `// managed\n${JSON.stringify({ trustedFolders: [repo.folder] })}` });
    expect(doctor(repo)).toMatchObject({ code: 0, "read redirection active": "ok: yes" });
  });

  test("is capped when old, in doctor and in explain", () => {
    const repo = installed("1.0.59");
    const capped = expect.stringMatching(/audit {2}\[capped to audit: .*1\.0\.59/);
    expect(doctor(repo)).toMatchObject({ "effective mode": capped, "delegation verified": "ok: no (unsupported)" });
    expect(repo.run("explain x").out).toEqual(capped);
  });
});

test("Codex does not run the hook until the folder and that very hook are trusted", () => {
  const repo = setup(new Repo(), "codex");
  const trustWith = (toml) => doctor(repo.write({ "~/.codex/config.toml": toml })).trust;
  const folder = `[projects."${repo.root}"]\ntrust_level = "trusted"\n`;
  const hook = (hash) =>
    `${folder}[hooks.state."${repo.root}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "${hash}"\n`;
  expect(trustWith("")).toContain("does not trust this folder, so the hook does not run");
  expect(trustWith(folder)).toContain("has not been told to trust our hook");
  expect(trustWith(hook("sha256:other"))).toContain("edited or moved");
  expect(trustWith(hook(computeTrustHash(listHookEntries(repo.json(".codex/hooks.json"))[0])))).toStartWith("ok");
});

test("VS Code is unverified, and its settings are read", () => {
  const repo = setup(new Repo(), "vscode", { mode: "redirect" });
  expect(doctor(repo)).toMatchObject({
    code: 0,
    "delegation verified": expect.stringContaining("unverified"),
    "read redirection active": expect.stringContaining("unsupported"),
  });
  repo.write({ ".vscode/settings.json": '{\n// mine\n"chat.useHooks": false,\n}' });
  expect(doctor(repo)).toMatchObject({
    code: 1,
    "hooks allowed": "broken: no: chat.useHooks: false in .vscode/settings.json",
  });
});

test("by default it prints the verdict, the problems and the five required lines, in that order", () => {
  const repo = healthy();
  const labels = repo.run("doctor").out.match(/^[a-z ]+(?=:)/gm);
  expect(labels).toEqual([
    "delegation verified",
    "worker model requested",
    "worker model observed",
    "read redirection active",
    "default read limit",
  ]);
  expect(repo.run("doctor").out).toContain("\nread redirection active:  yes\n");
  rmSync(`${repo.root}/${SETTINGS}`);
  expect(repo.run("doctor").out).toMatch(
    /^1 thing is broken\..*BROKEN Claude Code, hook registered.*Fix: run.*delegation verified/s,
  );
});

test("a client that this user never uses here is a note, unless it is named, used, or our files are at fault", () => {
  const both = () => setup(healthy(), "codex").fakeClient("codex", "0.177.4");
  const repo = both();
  expect(doctor(repo)).toMatchObject({ code: 0, trust: expect.stringMatching(/^note: /) });
  expect(repo.run("doctor").out).toMatch(/^Nothing is broken.*NOTE Codex.*, trust/s);
  expect(repo.run("doctor --client all").code).toBe(1);

  const row = (type, payload) => JSON.stringify({ timestamp: new Date().toISOString(), type, payload });
  repo.write({
    "~/.codex/sessions/2026/01/01/rollout-a.jsonl": `${row("session_meta", { id: "a", cwd: repo.root })}\n`,
  });
  expect(doctor(repo)).toMatchObject({ code: 1, trust: expect.stringMatching(/^broken: /) });

  const damaged = both();
  rmSync(`${damaged.root}/.codex/hooks.json`);
  expect(doctor(damaged).code).toBe(1);
});
