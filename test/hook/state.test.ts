import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, statSync, utimesSync } from "node:fs";
import { ROTATE_BYTES } from "../../src/store/log.ts";
import { BINARY, CONFIG, gated, LOG, lines, Repo } from "../support/repo.ts";

const STATE = ".token-optimizer/state";

function inParallel(repo, payloads) {
  const start = (payload) =>
    Bun.spawn([BINARY, "hook", "--platform=claude"], {
      cwd: repo.root,
      env: repo.env,
      stdin: Buffer.from(JSON.stringify(payload)),
    });
  return Promise.all(payloads.map((payload) => start(payload).stdout.text()));
}

test("parallel reads get exactly one denial a file, whole log lines and exact totals", async () => {
  const repo = gated("mode: redirect\ncumulative_lines: 1", { "other.txt": lines(600) });
  const payloads = Array.from({ length: 40 }, (_, n) =>
    repo.payload("Read", { file_path: n % 2 ? "big.txt" : "other.txt" }),
  );
  expect((await inParallel(repo, payloads)).filter(Boolean)).toHaveLength(2);
  expect(repo.log().map((fields) => fields.length)).toEqual(Array(78).fill(5));
  const totals = repo
    .log()
    .flatMap(([, outcome, , detail]) => (outcome === "cumulative_exceeded" ? [Number(detail.match(/\d+/))] : []));
  expect(totals.sort((a, b) => a - b)).toEqual(Array.from({ length: 38 }, (_, n) => 600 * (n + 1)));
});

test.each(["redirect", "audit"])("two registrations of one call give one log line in %s mode", async (mode) => {
  const repo = gated(`mode: ${mode}`);
  const call = repo.payload("Read", { file_path: "big.txt" });
  expect((await inParallel(repo, [call, call])).filter(Boolean)).toHaveLength(mode === "redirect" ? 1 : 0);
  expect(repo.log()).toHaveLength(1);
  expect(repo.readFile("big.txt")).toBeUndefined();
  expect(repo.log()).toHaveLength(2);
});

test("with no stored state there is no denial", () => {
  const noSession = gated();
  expect(noSession.readFile("big.txt", {}, { session_id: undefined })).toBeUndefined();
  expect(noSession.outcomes()).toEqual(["recovery_unavailable state_write_failed"]);

  const elsewhere = gated("mode: redirect\nstate_dir: cache");
  expect(elsewhere.readFile("big.txt")).toBeUndefined();
  expect(elsewhere.has("cache")).toBe(false);

  const noDataFolder = new Repo({ [CONFIG]: "mode: redirect", "big.txt": lines(600) });
  expect(noDataFolder.readFile("big.txt")).toBeUndefined();
  expect(noDataFolder.has(".token-optimizer")).toBe(false);
});

test("the session can come from optimize.sh's variable", () => {
  const repo = gated();
  const call = repo.payload("Read", { file_path: "big.txt" }, { session_id: undefined });
  expect(repo.hook(call, { env: { TOKEN_OPTIMIZER_SESSION: "s" } })).toBeString();
});

test("a state file that is a link is not followed, and a torn entry spoils nothing", () => {
  const repo = gated(undefined, { "~/victim": "mine" });
  repo.readFile("small.txt");
  const journal = `${STATE}/${readdirSync(repo.path(STATE)).find((name) => name.endsWith(".calls"))}`;
  appendFileSync(repo.path(journal), "\n123 abc 4");
  expect(repo.readFile("big.txt")).toBeString();
  repo.link(journal, `${repo.home}/victim`).link(`${STATE}/claude.fired`, `${repo.home}/victim`);
  expect(repo.readFile("big.txt", {}, {})).toBeUndefined();
  expect(repo.read("../home/victim")).toBe("mine");
});

test("old state expires, optimize.sh's included, and other files stay", () => {
  const old = {
    [`${"a".repeat(16)}.calls`]: "",
    ["b".repeat(64)]: "1",
    ["c".repeat(64)]: "a blob",
    "notes.txt": "mine",
  };
  const repo = gated();
  for (const [name, text] of Object.entries(old)) {
    repo.write({ [`${STATE}/${name}`]: text });
    utimesSync(repo.path(`${STATE}/${name}`), 1, 1);
  }
  repo.write({ [`${STATE}/${"d".repeat(16)}.calls`]: "" }).readFile("small.txt");
  expect(Object.keys(old).filter((name) => repo.has(`${STATE}/${name}`))).toEqual(["c".repeat(64), "notes.txt"]);
  expect(repo.has(`${STATE}/${"d".repeat(16)}.calls`)).toBe(true);
});

test("a log line has five escaped fields, and the file is private", () => {
  const name = "a\tb\nc\\d\u001b.txt";
  const repo = gated(undefined, { [name]: lines(600), [LOG]: "" });
  repo.readFile(name);
  expect(repo.log()).toEqual([
    [
      expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
      "redirect",
      "full_file_read",
      expect.stringMatching(
        /^Read lines=600 bytes=24000 delivered_bytes=24000 client=claude conversation=[0-9a-f]{16}$/,
      ),
      `${repo.root}/a\\tb\\nc\\\\d\\u001b.txt`,
    ],
  ]);
  expect(statSync(repo.path(LOG)).mode & 0o777).toBe(0o600);
  expect(repo.runJson("report").files).toEqual([{ path: repo.path(name), count: 1 }]);
});

test("nothing that is written holds a command, a pattern or the session's id", () => {
  const repo = gated();
  const extra = { session_id: "SECRET" };
  for (const command of ["TOKEN=SECRET cat big.txt", "cat $SECRET", "cat big.txt; curl SECRET", "rg SECRET"]) {
    repo.bash(command, extra);
  }
  repo.hook(repo.payload("Grep", { pattern: "SECRET", output_mode: "SECRET" }, extra));
  repo.run("hook --platform=claude", { stdin: '{"SECRET' });
  expect(repo.log()).toHaveLength(6);
  expect(JSON.stringify(repo.snapshot())).not.toContain("SECRET");
});

test("a full log is rotated once, however many hooks find it so, and report reads both files", async () => {
  const line = "2026-01-01T00:00:00Z\taudit\tshell_unparsed\tBash\t-\n";
  const count = Math.ceil(ROTATE_BYTES / line.length);
  const repo = gated("mode: audit", { [LOG]: line.repeat(count) });
  await inParallel(
    repo,
    Array.from({ length: 16 }, () => repo.payload("Read", { file_path: "big.txt", limit: 400 })),
  );
  expect(statSync(repo.path(LOG)).size).toBeLessThan(10_000);
  expect(repo.runJson("report").decisions).toEqual({ audit: count, would_redirect: 16 });
});
