/** Scenarios of overload: many calls, kills, files and bytes. Each returns what it saw. */
import { closeSync, openSync, readdirSync, statSync, utimesSync, writeSync } from "node:fs";
import { BIG, check, inParallel, LOG, type Site, STATE } from "./site.ts";

/** The cost gate would stop holding reads back after three repeats. */
const REDIRECT = "mode: redirect\ncost_gate: false\ncumulative_lines: 100000000\ncumulative_bytes: 1073741824";

export async function parallelHooks(site: Site): Promise<string> {
  const [calls, files] = [10_000, 100];
  site.create(REDIRECT, Object.fromEntries(Array.from({ length: files }, (_, index) => [`${index}.txt`, BIG])));
  const denied: number[] = [];
  // Neighbouring calls ask for one file, so that the first calls for each really race.
  await inParallel(calls, 64, async (index) => {
    const file = Math.floor(index / (calls / files));
    if (await site.denies(`${file}.txt`)) denied.push(file);
  });
  const log = site.log();
  check(denied.length === files && new Set(denied).size === files, `${denied.length} denials for ${files} files`);
  check(log.length === calls, `${log.length} log lines for ${calls} calls`);
  check(log.filter(([, outcome]) => outcome === "redirect").length === files, "the log's denials are not the replies'");
  return `${calls} whole log lines, and one denial for each of ${files} files`;
}

export async function kills(site: Site): Promise<string> {
  const settings = '{\r\n\t"model": "opus"\r\n}';
  site.create(REDIRECT, { ".claude/settings.json": settings, ".gitignore": "node_modules" });
  let killed = await site.killHooks(300);
  site.log();

  const before = site.userFiles();
  const setup = ["setup", "--client", "claude", "--routing", "on"];
  const { milliseconds } = await site.command(setup);
  for (let round = 0; round < 100; round++) {
    check((await site.command(["remove"])).exitCode === 0, "remove failed after a kill");
    check(site.userFiles() === before, `the user's files differ after a killed setup:\n${site.userFiles()}`);
    killed += Number(await site.killAfter(milliseconds * (0.4 + round / 150), setup));
    await Bun.file(site.path(".claude/settings.json")).json();
  }
  return `${killed} of 400 hooks and setups were killed in mid-run; the log and the user's files are whole`;
}

export async function staleState(site: Site): Promise<string> {
  site.create(REDIRECT);
  const old = new Date(Date.now() - 30 * 86_400_000);
  for (let index = 0; index < 100_000; index++) {
    const name = `${STATE}/${index.toString(16).padStart(16, "0")}.calls`;
    site.write(name, "\n");
    utimesSync(site.path(name), old, old);
  }
  let calls = 0;
  for (; readdirSync(site.path(STATE)).length > 100; calls += 20) {
    check(calls < 2000, "the stale files are not being deleted");
    for (let call = 0; call < 20; call++) await site.denies("big.txt");
  }
  return `100,000 stale files were gone within ${calls} calls`;
}

export async function hugeLog(site: Site): Promise<string> {
  site.create(REDIRECT);
  const line = `2026-01-01T00:00:00Z\twould_redirect\tfull_file_read\tRead lines=600 client=claude conversation=0\t/a.txt\n`;
  const block = Buffer.from(line.repeat(10_000));
  const fd = openSync(site.path(LOG), "w");
  let lines = 0;
  for (; statSync(site.path(LOG)).size < 2 ** 30; lines += 10_000) writeSync(fd, block);
  closeSync(fd);

  check(await site.denies("big.txt"), "no denial beside a large log");
  await site.hook("Read", { file_path: site.path(`${LOG}.1`), allow_large: true });
  await site.hook("Bash", { command: `tail -n 100000 ${LOG}.1 | sort` });
  const { stdout, milliseconds } = await site.command(["report", "--json"]);
  check(JSON.parse(stdout).decisions.would_redirect === lines, "report lost lines");
  return `a 1 GB log was rotated and read; report counted its ${lines} lines in ${(milliseconds / 1000).toFixed(0)} s`;
}
