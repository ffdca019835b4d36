import { describe, expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { loadTelemetryReaders } from "../../src/analysis/readers.ts";
import { surveyPlace } from "../../src/clients/shared/telemetry/places.ts";
import { visitPeople } from "../../src/ledger/telemetry/open.ts";
import { sum } from "../../src/lib/statistics.ts";
import { SCRATCH } from "../support/repo.ts";

const SAMPLES = join(import.meta.dir, "../fixtures/telemetry");
const [CLAUDE, CODEX] = ["claude-2.1.358.logs.json", "codex-0.177.4.logs.json"].map((name) => join(SAMPLES, name));

/** One message for each of a sample's records. */
const splitSample = (path) =>
  JSON.parse(fs.readFileSync(path, "utf8")).resourceLogs.flatMap(({ resource, scopeLogs }) =>
    scopeLogs
      .flatMap(({ logRecords }) => logRecords)
      .map((record) => JSON.stringify({ resourceLogs: [{ resource, scopeLogs: [{ logRecords: [record] }] }] })),
  );
const MESSAGES = [...splitSample(CLAUDE), ...splitSample(CODEX)];

const asLines = (messages) => messages.map((message) => `${message}\n`).join("");
const asFrame = (message) => {
  const frame = Bun.zstdCompressSync(message);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(frame.length);
  return Buffer.concat([length, frame]);
};
const PACKINGS = {
  lines: asLines,
  windows: (messages) => `\uFEFF${asLines(messages).replaceAll("\n", "\r\n")}`,
  frames: (messages) => Buffer.concat(messages.map(asFrame)),
  zstd: (messages) => Bun.zstdCompressSync(asLines(messages)),
  gzip: (messages) => Bun.gzipSync(asLines(messages)),
  paddedGzip: (messages) => Buffer.concat([Bun.gzipSync(asLines(messages)), Buffer.alloc(512)]),
};

function startCollector(files = {}) {
  const home = fs.mkdtempSync(join(SCRATCH, "collector-"));
  const folder = join(home, "otel");
  fs.mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(join(folder, name), content);
  const collector = {
    home,
    folder,
    readings: 0,
    async read({ paths = [folder], off = false } = {}) {
      const source = {
        ...(await loadTelemetryReaders(paths.map(surveyPlace))),
        env: { HOME: home },
        progress: () => collector.readings++,
      };
      collector.readings = 0;
      const found = [];
      collector.skipped = await visitPeople({ history: { off } }, source, async ({ name, conversations, totals }) => {
        found.push(...conversations.map((one) => ({ name, id: one.id, client: one.client, ...totals.find(one) })));
      });
      return found.sort((a, b) => a.client.localeCompare(b.client));
    },
  };
  return collector;
}

const total = (conversations, field) => sum(conversations.flatMap(({ rows }) => rows.map((row) => row[field])));
const readSamples = () => startCollector().read({ paths: [CLAUDE, CODEX] });

describe("the real clients' telemetry", () => {
  test("Claude Code's costs what the client itself says, with its compaction and its subagent", async () => {
    const [claude] = await readSamples();
    const said = MESSAGES.filter((message) => message.includes('"api_request"')).map((message) =>
      Number(/"cost_usd","value":\{"\w+":([\d.]+)/.exec(message)[1]),
    );
    expect(total([claude], "requests")).toBe(said.length);
    expect(total([claude], "cost_usd")).toBeCloseTo(sum(said), 9);
    expect(claude.rows.map(({ actor, purpose }) => purpose ?? actor)).toEqual(["parent", "compaction", "worker"]);
  });

  test("Codex's counts each answer once, and a subagent within its parent's conversation", async () => {
    const conversations = (await readSamples()).filter(({ client }) => client === "codex");
    expect(conversations).toHaveLength(1);
    expect(conversations[0].rows).toMatchObject([
      { actor: "parent", requests: 5, input_tokens: 13971, cache_read_tokens: 3300, output_tokens: 150 },
      { actor: "worker", requests: 2, input_tokens: 600, cache_read_tokens: 500, output_tokens: 40 },
    ]);
  });

  test("Copilot CLI's own file counts requests and not their sum for the turn, and is named after the file", async () => {
    const own = fs.readFileSync(join(SAMPLES, "copilot-1.0.102.file-exporter.jsonl"));
    const [copilot] = await startCollector({ "Ana.jsonl": own }).read();
    expect(copilot).toMatchObject({ name: "ana", rows: [{ requests: 2, input_tokens: 24517, output_tokens: 20 }] });
  });

  test("metrics add nothing, and other files are no telemetry", async () => {
    const metrics = fs.readFileSync(join(SAMPLES, "claude-2.1.358.metrics.json"));
    const collector = startCollector({
      "m.json": metrics,
      "l.json": asLines(MESSAGES),
      "notes.txt": "hello\n",
      empty: "",
    });
    expect(await collector.read()).toEqual(await readSamples());
    expect(
      ["m.json", "notes.txt", "empty"].map((name) => surveyPlace(join(collector.folder, name)).telemetry.length > 0),
    ).toEqual([true, false, false]);
  });

  test("no command, output or message is kept", async () => {
    const secret = "hunter2-correct-horse";
    const marked = MESSAGES.map((message) =>
      message.replace(
        /("key":"(?:arguments|output|content|prompt|prompt_text|message)","value":\{"stringValue":")/g,
        `$1${secret} `,
      ),
    );
    expect(marked.filter((message) => message.includes(secret)).length).toBeGreaterThan(5);
    const collector = startCollector({ "logs.json": asLines(marked) });
    await collector.read();
    const [stored] = new Bun.Glob("**/telemetry.sqlite").scanSync({ cwd: collector.home, dot: true, absolute: true });
    expect(fs.readFileSync(stored).includes(secret)).toBe(false);
    expect(fs.statSync(stored).mode & 0o077).toBe(0);
  });
});

test("the result is the same however the events are ordered, repeated, split and compressed", async () => {
  const expected = await readSamples();
  const packing = fc.constantFrom(...Object.keys(PACKINGS));
  const shuffled = fc.shuffledSubarray(MESSAGES, { minLength: MESSAGES.length });
  const check = async (all, repeats, cut, packings) => {
    const files = [all.slice(0, cut), all.slice(cut), repeats];
    const collector = startCollector(
      Object.fromEntries(files.map((own, index) => [index, PACKINGS[packings[index]](own)])),
    );
    const pick = ({ name, id, start, end, steps, rows }) => ({ name, id, start, end, steps, rows });
    expect((await collector.read({ off: true })).map(pick)).toEqual(expected.map(pick));
  };
  const inputs = [
    shuffled,
    fc.shuffledSubarray(MESSAGES),
    fc.nat(MESSAGES.length),
    fc.tuple(packing, packing, packing),
  ];
  await fc.assert(fc.asyncProperty(...inputs, check), { seed: 25, numRuns: 40 });
});

describe.each(["lines", "frames"])("a file of %s that the Collector is writing", (packing) => {
  test("is read on from a half-written message, not again once it is rotated, and counts once it is deleted", async () => {
    const bytes = Buffer.from(PACKINGS[packing](MESSAGES));
    const cut = Math.floor(bytes.length * 0.6);
    const collector = startCollector({ "logs.json": bytes.subarray(0, cut) });
    const [live, rotated] = ["logs.json", "logs-2027-01-01T08-00-00.000.json"].map((name) =>
      join(collector.folder, name),
    );
    const expected = await readSamples();
    expect(total(await collector.read(), "requests")).toBeLessThan(total(expected, "requests"));
    fs.appendFileSync(live, bytes.subarray(cut));
    expect(await collector.read()).toEqual(expected);
    fs.renameSync(live, rotated);
    expect(await collector.read()).toEqual(expected);
    expect(collector.readings).toBe(0);
    fs.rmSync(rotated);
    fs.writeFileSync(live, PACKINGS[packing](MESSAGES.slice(-3)));
    expect(total(await collector.read(), "cost_usd")).toBeCloseTo(total(expected, "cost_usd"), 9);
  });
});

test("two files that open with the same messages both count", async () => {
  const opening = MESSAGES.slice(0, 12);
  const files = { a: asLines([...opening, ...splitSample(CLAUDE)]), b: asLines([...opening, ...splitSample(CODEX)]) };
  expect(total(await startCollector(files).read(), "requests")).toBe(total(await readSamples(), "requests"));
});

test("a broken line is counted, and costs no other", async () => {
  const [first, ...rest] = MESSAGES;
  const collector = startCollector({ "logs.json": asLines([first, '{"resourceLogs":[{"res', ...rest]) });
  expect(total(await collector.read(), "requests")).toBe(14);
  expect(collector.skipped.broken_rows).toBe(1);
});

test("the reading takes its files from the survey, which passes over hidden folders", async () => {
  const { home, folder } = startCollector({ "logs.json": asLines(MESSAGES) });
  fs.mkdirSync(join(folder, ".versions"));
  fs.copyFileSync(CODEX, join(folder, ".versions/logs.json"));
  const { clients } = await loadTelemetryReaders([surveyPlace(folder)]);
  fs.renameSync(folder, join(home, "moved"));
  expect(clients[0].logs.list(folder).map(({ file }) => file)).toEqual([join(folder, "logs.json")]);
});
