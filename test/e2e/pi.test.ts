/** The real pi against the scripted model: what is billed, what a plan changes, and what it saves. */
import { expect, test } from "bun:test";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { playSession } from "../../src/clients/shared/session.ts";
import { sum } from "../../src/lib/statistics.ts";
import { shellQuote } from "../../src/lib/text.ts";
import { CLIENT_BIN, DRIVERS, runAsync, scratchOf } from "../support/clients.ts";
import { PromptCache } from "../support/prompt-cache.ts";
import { Repo } from "../support/repo.ts";

const SETTINGS = ".pi/agent/settings.json";
const USERS_SETTINGS = '{\r\n\t"theme": "dark"\r\n}';
const [DAY, HISTORY_DAYS] = [86_400_000, 30];
const read = (path) => [DRIVERS.pi.readCall(path)];
/** A line is 50 of the provider's tokens. */
const writeText = (tokens) => `${"".padEnd(148, "some words ")}\n`.repeat(tokens / 50);

/** pi needs Node 22, which a machine may lack, and also runs on Bun. */
function repoWithPi(files) {
  const repo = new Repo({ [`~/${SETTINGS}`]: USERS_SETTINGS, "small.txt": "small\n", ...files });
  const command = [process.execPath, join(CLIENT_BIN, "pi")].map((word) => shellQuote(word)).join(" ");
  writeFileSync(join(repo.bin, "pi"), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  repo.env.PATH += ":/usr/bin:/bin";
  return repo;
}

async function runPi(repo, args, script, env = {}) {
  const { exitCode, stderr, turns } = await playSession({
    driver: DRIVERS.pi,
    executable: join(repo.bin, "pi"),
    scratch: scratchOf(repo),
    prompt: ["--print", "--model", "anthropic/claude-opus-5-6", ...args],
    script: { main: [], worker: [], ...script },
    env: { PATH: repo.env.PATH, ...env },
  });
  if (exitCode !== 0) throw new Error(stderr);
  return turns;
}

const listLogs = ({ home }) =>
  [...new Bun.Glob("**/*.jsonl").scanSync({ cwd: join(home, ".pi"), absolute: true })].sort();
const optimize = async (repo, flags) =>
  JSON.parse((await runAsync(repo, `optimize --yes --json ${flags}`.trim())).stdout);

/** Replaces the one log with a month of its copies. */
function spreadOverMonth(repo) {
  const [path] = listLogs(repo);
  const text = readFileSync(path, "utf8");
  rmSync(path);
  for (let day = 1; day <= HISTORY_DAYS; day++) {
    const copy = text
      .replace(/(?<="id":")[\da-f-]{36}/, crypto.randomUUID())
      .replace(/(?<="timestamp":)\d+/g, (time) => time - day * DAY)
      .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(Date.parse(time) - day * DAY).toISOString());
    writeFileSync(path.replace(".jsonl", `-${day}.jsonl`), copy);
  }
}

/** A command that goes back to before the latest prompt, with a summary of what is left behind. */
const GO_BACK = `export default (pi) => pi.registerCommand("back", { handler: (_, context) => context.navigateTree(
  context.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user").id, { summarize: true }) });`;

test("a resume, a branch and a fork are reported as they were billed, and the resume command works", async () => {
  const repo = repoWithPi({ "~/.pi/agent/extensions/back.js": GO_BACK });
  const bill = new PromptCache();
  const script = { meter: bill.meter };
  const turns = await runPi(repo, ["--name", "Tidy up", "One."], { ...script, main: [read("small.txt")] });
  const { resume_command: resume, title } = repo.runJson("report --conversation last --titles");
  expect(title).toBe("Tidy up");
  const resumed = await runPi(repo, [...resume.split(" ").slice(-2), "Two.", "/back", "Three."], script, {
    PI_CACHE_RETENTION: "long",
  });
  const [parent] = listLogs(repo);
  turns.push(...resumed, ...(await runPi(repo, ["--fork", parent, "Four."], script)));

  expect(resumed[0].text).toContain("One.");
  expect(resumed.at(-1).text).not.toContain("Two.");
  expect(resumed.at(-1).text.match(/"ttl":"1h"/g)).toHaveLength(3);
  for (const flags of ["--no-history", ""]) {
    const { totals } = repo.runJson(`report ${flags}`.trim()).usage;
    expect(totals.requests).toBe(turns.length);
    expect(totals.cost_usd).toBeCloseTo(bill.usd, 9);
    rmSync(parent, { force: true });
  }
});

/** After a compaction the scripted agent does what the forecast's expected case assumes. No script can check that. */
async function converse(repo) {
  const [cache, main] = [new PromptCache(), []];
  const steps = [...Array(20).fill(read("large.txt")), ...Array(60).fill(read("small.txt"))];
  let isRecovering = false;
  const meter = ({ body, usage }) => {
    const isSummary = !body.tools?.length;
    if (isSummary && !isRecovering) steps.unshift(...Array(4).fill(read("again.txt")));
    isRecovering = isSummary;
    main.push(isSummary ? writeText(4000) : steps.shift());
    return cache.meter({ body, usage: isSummary ? { output: 4000 } : usage });
  };
  const turns = await runPi(repo, ["Look around."], { main, meter });
  const tools = JSON.parse(turns[0].text).tools.flatMap(({ name, defer_loading }) => (defer_loading ? [] : name));
  return { usd: cache.usd, largest: Math.max(...turns.map(({ usage }) => usage.input)), tools: tools.join(" ") };
}

test("a plan changes pi's requests, saves what was forecast, and is undone byte for byte", async () => {
  const repo = repoWithPi({ "large.txt": writeText(16_000), "again.txt": writeText(3750) });
  const without = await converse(repo);
  spreadOverMonth(repo);

  const optimized = await optimize(repo, "--with prefix");
  expect(optimized.trials).toMatchObject(["context_window", "prefix"].map((lever) => ({ lever, result: "confirmed" })));
  const planned = await converse(repo);
  expect(planned.largest).toBeLessThan(without.largest);
  expect([without.tools, planned.tools]).toEqual(["read bash edit write", "read bash"]);

  const billed = 1 - planned.usd / without.usd;
  const realised = sum(repo.runJson("report").applied.map((lever) => lever.realised_saving_usd)) / without.usd;
  const shares = JSON.stringify({ billed, realised, ...optimized.plan.share_of_bill });
  expect(Math.abs(optimized.plan.share_of_bill.expected - billed), shares).toBeLessThan(0.03);
  expect(Math.abs(realised - billed), shares).toBeLessThan(0.03);
  expect(repo.run("status").out).toMatch(/context_window .* saved ~\$/);

  await optimize(repo, "--undo");
  expect(readFileSync(join(repo.home, SETTINGS), "utf8")).toBe(USERS_SETTINGS);
});
