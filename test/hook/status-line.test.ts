import { expect, test } from "bun:test";
import claude from "../fixtures/status-line/claude.json";
import copilot from "../fixtures/status-line/copilot.json";
import { CONFIG, Repo } from "../support/repo.ts";

const PRICES = "prices: { own: { input: 10, output: 50, cache_read: 1, cache_write: 12, cache_write_1h: 20 } }\n";
const inMinutes = (minutes) => Date.now() / 1000 + 60 * minutes;
const warm = { ...claude, prompt_cache: { ...claude.prompt_cache, expires_at: inMinutes(42.9) } };

function show(payload, { env = {}, files = {} } = {}) {
  const repo = new Repo({ [CONFIG]: PRICES, ...files });
  const placed = {
    ...payload,
    cwd: repo.root,
    workspace: { project_dir: repo.root },
    model: { id: payload.id ?? "own" },
  };
  const { code, out, err } = repo.run("statusline", { stdin: JSON.stringify(placed), env });
  expect([code, err]).toEqual([0, ""]);
  return out.trimEnd();
}

// 250,005 tokens cost $0.25 to read, $5.00 to write for an hour and $3.00 for five minutes.
test("a warm cache, a cold one and none", () => {
  expect(show(warm)).toBe(
    "$1.01 · context 250k/367k · next ~$0.25 · warm 42m, then ~$5.00 · 5h limit 23% · week limit 41%",
  );
  const lapsed = { ...claude, prompt_cache: { warm: true, ttl: "5m", expires_at: inMinutes(-1) }, rate_limits: null };
  expect(show(lapsed)).toBe("$1.01 · context 250k/367k · next ~$3.00 · cache cold");
  expect(show({ ...lapsed, prompt_cache: { ...lapsed.prompt_cache, warm: false, expires_at: null } })).toEndWith(
    "cache cold",
  );
  expect(show({ ...lapsed, prompt_cache: { ttl: "5m", caching_observed: false } })).toEndWith("next ~$2.50 uncached");
});

test("what is unknown is left out", () => {
  expect(show({ ...warm, id: "unpriced", rate_limits: { five_hour: {} } })).toBe(
    "$1.01 · context 250k/367k · warm 42m",
  );
  expect(show({ cost: { total_cost_usd: 0 }, context_window: { current_usage: null, used_percentage: null } })).toBe(
    "",
  );
});

test.each([
  ["the variable", 83, { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300000" } }, "250k/267k"],
  ["a setting", 50, { files: { "~/.claude/settings.json": '{"autoCompactWindow":500000}' } }, "250k/467k"],
  [
    "a model's setting",
    50,
    { files: { ".claude/settings.json": '{"modelSettings":{"own":{"autoCompactWindow":500000}}}' } },
    "250k/467k",
  ],
  [
    "a setting that the session has not read",
    63,
    { files: { "~/.claude/settings.json": '{"autoCompactWindow":500000}' } },
    "250k/367k",
  ],
  ["a percentage", 25, { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" } }, "250k/490k"],
  ["a window that nothing explains", 40, {}, "250k"],
  ["compaction that is off", 63, { files: { "~/.claude/settings.json": '{"autoCompactEnabled":false}' } }, "250k"],
])("the compaction point follows %s", (_name, share, options, shown) => {
  const payload = { ...warm, context_window: { ...warm.context_window, used_percentage: share } };
  expect(show(payload, options)).toContain(`context ${shown} ·`);
});

test("Copilot CLI gives credits, or with the user's own provider no cost", () => {
  const rest = "context 16k/160k · next ~$0.02 · ~$0.20 if cold";
  expect(show(copilot)).toBe(rest);
  expect(show({ ...copilot, ai_used: { total_nano_aiu: 125e9 } })).toBe(`$1.25 · ${rest}`);
});

test("a narrow screen loses whole parts, and a pressing limit last", () => {
  expect(show(warm, { env: { COLUMNS: "50" } })).toBe("$1.01 · context 250k/367k · next ~$0.25");
  const pressed = { ...warm, rate_limits: { seven_day: { used_percentage: 92.4 } } };
  expect(show(pressed, { env: { COLUMNS: "30" } })).toBe("$1.01 · week limit 92%");
  expect(show(pressed, { env: { COLUMNS: "3" } })).toBe("");
});

test("a payload's text cannot drive the terminal", () => {
  expect(show({ ...warm, rate_limits: { "\x1b[2J": { used_percentage: 1 } } })).toEndWith("\\u001b[2J 1%");
});

test.each(["", "{", "[]", "{}", '{"ai_used":7,"context_window":[],"cwd":3}'])("it is silent on %j", (stdin) => {
  expect(new Repo().run("statusline", { stdin })).toEqual({ code: 0, out: "", err: "" });
});
