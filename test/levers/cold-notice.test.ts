import { expect, test } from "bun:test";
import { USER_CONFIG } from "../support/folders.ts";
import { Repo } from "../support/repo.ts";
import { answer, jsonl, OPUS, usage } from "../support/transcripts.ts";

const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const rowsOf = (minutes, last = usage(0, 1000, 199_000), model = OPUS) => [
  answer("first", usage(0, 33_000), { timestamp: ago(600) }),
  answer("last", last, { timestamp: ago(minutes), model }),
];

function open(rows, config = "") {
  const repo = new Repo({ [USER_CONFIG]: config, "log.jsonl": jsonl(rows) });
  const origin = { session_id: "session", cwd: repo.root, transcript_path: repo.path("log.jsonl") };
  return {
    prompt: (more, options) =>
      repo.reply({ ...origin, hook_event_name: "UserPromptSubmit", prompt: "Go", ...more }, options),
    send(kind, after, minutesLeft, interactive = true) {
      const cache = { lifetime: "5m", expiresAt: Date.now() + minutesLeft * 60_000 };
      const facts = { kind, after, interactive, state: { contextTokens: 200_000, cache, limits: [] } };
      return repo.reply({ ...origin, hook_event_name: "Mod", protocol: 1, facts })?.effects;
    },
  };
}

test("the mod tells the user as the cache lapses, once", () => {
  const { send, prompt } = open(rowsOf(30));
  expect(send("idle", "turn", 1)).toMatchObject([{ kind: "wake" }]);
  // A compaction sends 201,500 tokens cold, writes 4,000, leaves 60,000 and takes 4 more requests: $1.01 + $0.08 + $0.30 + $0.06.
  const toUser =
    "This conversation's cache has lapsed, so the next prompt sends its 200,000 tokens again for about $1.00, against " +
    "$0.04 while cached. For a new task, /clear saves about $0.84 of that. /compact costs about $1.45 instead, and " +
    "then saves about $0.03 a request.";
  expect(send("idle", "wake", -1)).toEqual([{ kind: "tell", toUser }]);
  expect([send("idle", "wake", -1), prompt()]).toEqual([undefined, undefined]);
});

test("a resumed conversation gets it as it opens", () => {
  expect(open(rowsOf(30)).send("open")[1].toUser).toContain("probably lapsed, so the next prompt");
});

test("a prompt gets a message for the user alone, and goes on", () => {
  expect(open(rowsOf(30)).prompt()).toEqual({ systemMessage: expect.stringContaining("/clear would have saved") });
});

test("Codex keeps a cache for half an hour", () => {
  const row = (minutes, input_tokens) => ({
    type: "token_usage_record",
    timestamp: ago(minutes),
    payload: { usage: { input_tokens } },
  });
  const ask = (minutes) =>
    open([row(600, 10_000), row(minutes, 200_000)]).prompt({ model: "gpt-6.2-sol" }, { platform: "codex" });
  expect(ask(20)).toBeUndefined();
  expect(ask(40).systemMessage).toContain("$0.40, against $0.02");
});

test.each(
  [
    ["a warm cache", rowsOf(2)],
    [
      "an hour's cache",
      rowsOf(30, { ...usage(0, 1000, 199_000), cache_creation: { ephemeral_1h_input_tokens: 1000 } }),
    ],
    ["a small context", rowsOf(30, usage(0, 1000, 40_000))],
    ["an unpriced model", rowsOf(30, undefined, "unknown")],
    [
      "a context that has been compacted",
      [...rowsOf(30), { type: "system", subtype: "compact_boundary", timestamp: ago(29) }],
    ],
    ["a user who has switched it off", rowsOf(30), "cold_notice: off\n"],
  ].map(([name, rows, config = ""]) => [name, rows, config]),
)("nothing is said for %s", (_name, rows, config) => {
  expect(open(rows, config).prompt()).toBeUndefined();
});

test.each([
  ["in a terminal", true],
  ["in an app", false],
])("nothing is said while a ping keeps the cache %s", (_name, interactive) => {
  const { send, prompt } = open(rowsOf(30));
  send("idle", "ping", 4, interactive);
  expect(prompt()).toBeUndefined();
});
