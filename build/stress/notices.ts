/** Scenarios of the captured limit readings, and of the state behind the notices and turn compaction. */
import { appendFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MOD_PROTOCOL } from "../../src/core/event.ts";
import type { Fields } from "../../src/lib/values.ts";
import { findReadingsFolder, listCapturedReadings } from "../../src/store/limit-readings.ts";
import { MOD_FACTS, STATUS } from "../sample-calls.ts";
import { fillDisk, mount, onSmallDisk } from "./mounts.ts";
import { check, inParallel, type Site, USER_LOG, USER_STATE } from "./site.ts";

const HOUR = 3_600_000;
const RESET = 60_000 * Math.floor((Date.now() + 4 * HOUR) / 60_000);
const COMPACTING = "keep_warm_pings: 0\nturn_compaction_claude: 160000";
const PROMPT = { hook_event_name: "UserPromptSubmit", prompt: "Go on" };

export async function parallelReadings(site: Site): Promise<string> {
  createConversation(site);
  let notices = 0;
  // The mods and the status lines of 30 conversations see one window fill to 95%.
  await inParallel(951, 32, async (index) => {
    const [percent, session] = [index / 10, `${index % 30}`];
    if (index % 2) await drawStatusLine(site, percent, session);
    else if ((await site.sendFromMod(describeLimit(percent), { session_id: session })).includes('"tell"')) notices++;
  });
  check(notices === 1, `${notices} notices about one window`);
  await checkWindow(site, 95);
  return "951 readings from 30 conversations gave one window at its highest reading, and one notice";
}

export async function killedReadings(site: Site): Promise<string> {
  createConversation(site);
  const hook = ["hook", "--platform=claude"];
  const wrap = (percent: number): string =>
    site.payload("", {}, { hook_event_name: "Mod", protocol: MOD_PROTOCOL, facts: describeLimit(percent) });
  const { milliseconds } = await site.command(hook, wrap(0));
  let killed = 0;
  for (let round = 1; round <= 90; round++) {
    killed += Number(await site.killAfter((milliseconds * round) / 90, hook, wrap(round - 0.5)));
    if (round % 10 === 0) appendToAll(findReadingsFolder(site.env), '\n{"client":"cla\0\0');
    await site.sendFromMod(describeLimit(round));
  }
  const kept = listCapturedReadings(site.env).filter(({ usedPercent }) => Number.isInteger(usedPercent));
  check(kept.length === 91, `${kept.length} of 91 readings were kept`);
  await checkWindow(site, 90);
  return `${killed} of 90 calls were killed in mid-run and 9 writes torn, and every other reading was kept`;
}

/** Readings never expire, so their folder only grows. */
export async function yearsOfReadings(site: Site): Promise<string> {
  createConversation(site);
  const [folder, windows] = [findReadingsFolder(site.env), 5000];
  mkdirSync(folder, { recursive: true });
  for (let window = 1; window <= windows; window++) {
    const resetsAt = RESET - window * 6 * HOUR;
    const lines = Array.from({ length: 100 }, (_, usedPercent) => {
      const reading = { client: "claude", home: "~/.claude", minutes: 300, resetsAt, usedPercent };
      return `\n${JSON.stringify({ ...reading, time: resetsAt - 4 * HOUR + usedPercent * 60_000 })}\n`;
    });
    writeFileSync(join(folder, `${resetsAt / 60_000}-${"0".repeat(16)}.jsonl`), lines.join(""));
  }
  check((await site.sendFromMod(describeLimit(90))).includes('"tell"'), "no notice beside old readings");
  await drawStatusLine(site, 91);
  const { exitCode, stdout, stderr, milliseconds } = await site.command(["limits", "--json", "--since", "2001-01-01"]);
  check(exitCode === 0, `limits said: ${stderr.slice(0, 300)}`);
  const listed = JSON.parse(stdout).windows.length;
  check(listed === windows + 1, `limits listed ${listed} windows of ${windows + 1}`);
  return `${windows} windows of 100 readings each; limits listed them all in ${(milliseconds / 1000).toFixed(1)} s`;
}

export async function parallelNotices(site: Site): Promise<string> {
  const origin = createConversation(site, COMPACTING);
  const conversations = 20;
  for (let index = 0; index < conversations; index++) {
    const own = { ...origin, session_id: `${index}` };
    const count = async (fields: Fields, mark: string): Promise<number> => {
      const replies = await Promise.all(Array.from({ length: 16 }, () => site.hook("", {}, { ...own, ...fields })));
      return replies.filter((reply) => reply.includes(mark)).length;
    };
    const notices = await count(PROMPT, "systemMessage");
    check(notices === 1, `${notices} notices about one cold cache`);
    for (const _compaction of [1, 2]) {
      await site.hook("", {}, { ...own, hook_event_name: "PreCompact", trigger: "auto" });
      const carried = await count({ hook_event_name: "SessionStart", source: "compact" }, "additionalContext");
      check(carried === 1, `${carried} carry-overs after one compaction`);
    }
  }
  await inParallel(300, 32, (index) => compactTurn(site, `${index % 30}`));
  const logged = site.log(join(site.home, USER_LOG)).filter(([, outcome]) => outcome === "compacted").length;
  check(logged === 300, `${logged} log lines for 300 compactions`);
  return `of 16 calls at once, one gave each of ${conversations} notices and ${2 * conversations} carry-overs; 300 compactions were each logged`;
}

export async function damagedNoticeState(site: Site): Promise<string> {
  const origin = createConversation(site, COMPACTING);
  const folders = [join(site.home, USER_STATE, "state"), findReadingsFolder(site.env)];
  const damages = ["", "\0".repeat(5000), '\n{"told":null,"expiresAt":"x"}\n{}\n', "\n{".repeat(1e6), "x".repeat(17e6)];
  await sendEachEvent(site, origin);
  for (const damage of damages) {
    for (const path of folders.flatMap(listFiles)) writeFileSync(path, damage);
    await sendEachEvent(site, origin);
    const { exitCode, stderr } = await site.command(["limits", "--json"]);
    check(exitCode === 0, `limits said: ${stderr.slice(0, 300)}`);
  }
  const fresh = { ...origin, ...PROMPT, session_id: "fresh" };
  check((await site.hook("", {}, fresh)).includes("systemMessage"), "no notice in a new conversation");
  return `every call went on with the state and the readings damaged in ${damages.length} ways`;
}

export function noticesOnFullDisk(site: Site): Promise<string> {
  return onSmallDisk(site.home, async () => {
    const origin = createConversation(site, COMPACTING);
    const filler = fillDisk(site.home);
    // A notice that cannot be recorded would come with every prompt.
    for (let round = 0; round < 5; round++) check(!(await sendEachEvent(site, origin)), "a notice on a full disk");
    rmSync(filler);
    mount("-o", "remount,ro", site.home);
    check(!(await sendEachEvent(site, origin)), "a notice on a read-only disk");
    mount("-o", "remount,rw", site.home);
    const told = await sendEachEvent(site, origin);
    check(told === 2, `${told} of 2 notices came once there was room`);
    await checkWindow(site, 90);
    return "compactions and the status line went on, and each notice waited until it could be recorded";
  });
}

/** Makes a large conversation whose cache lapsed an hour ago, and returns the fields that name it in a payload. */
function createConversation(site: Site, config = ""): Fields {
  site.createUser(config);
  const timestamp = new Date(Date.now() - 2 * HOUR).toISOString();
  const usage = { input_tokens: 3, cache_read_input_tokens: 200_000, cache_creation_input_tokens: 9, output_tokens: 9 };
  const answer = { id: "answer", model: "claude-opus-5-6", content: [{ type: "text", text: "Done." }], usage };
  const rows = [
    {
      type: "user",
      uuid: "0",
      parentUuid: null,
      timestamp,
      message: { content: "Keep the API." },
      promptSource: "typed",
    },
    { type: "assistant", uuid: "1", parentUuid: "0", timestamp, message: answer },
  ];
  site.write("log.jsonl", rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return { transcript_path: site.path("log.jsonl") };
}

/** Returns how many notices came, of the cold cache and of the limit. */
async function sendEachEvent(site: Site, origin: Fields): Promise<number> {
  const replies = [
    await site.hook("", {}, { ...origin, ...PROMPT }),
    await site.sendFromMod(describeLimit(90), origin),
  ];
  await drawStatusLine(site, 90);
  await compactTurn(site, "stress");
  await site.hook("", {}, { ...origin, hook_event_name: "PreCompact", trigger: "auto" });
  const carried = await site.hook("", {}, { ...origin, hook_event_name: "SessionStart", source: "compact" });
  check(carried.includes("Keep the API."), "no carry-over after a compaction");
  return replies.filter((reply) => /systemMessage|"tell"/.test(reply)).length;
}

async function compactTurn(site: Site, session_id: string): Promise<void> {
  const idle = { ...MOD_FACTS.idle, after: "wake", since: Date.now(), pending: "nothing" };
  check((await site.sendFromMod(idle, { session_id })).includes('"compact"'), "no compaction at a turn's end");
  const compaction = { isDone: true, time: Date.now(), contextTokens: 200_000 };
  await site.sendFromMod({ ...idle, after: "compaction", compaction }, { session_id });
}

function describeLimit(usedPercent: number): Fields {
  const limits = [{ name: "five_hour", minutes: 300, usedPercent, resetsAt: RESET }];
  return { kind: "limits", interactive: true, state: { limits } };
}

async function drawStatusLine(site: Site, percent: number, session_id = "stress"): Promise<void> {
  const rate_limits = { five_hour: { used_percentage: percent, resets_at: RESET / 1000 } };
  const payload = { ...STATUS, session_id, cwd: site.root, workspace: {}, rate_limits };
  const { exitCode, stdout, milliseconds } = await site.command(["statusline"], JSON.stringify(payload));
  site.slowest = Math.max(site.slowest, milliseconds);
  check(exitCode === 0 && stdout.includes("5h limit"), `the status line was: ${stdout}`);
}

async function checkWindow(site: Site, percent: number): Promise<void> {
  const { stdout } = await site.command(["limits", "--json"]);
  const shares = JSON.parse(stdout).windows.map(({ used_percent }: Fields) => used_percent);
  check(`${shares}` === `${percent}`, `limits shows windows at ${shares}%, not one at ${percent}%`);
}

function listFiles(folder: string): string[] {
  return readdirSync(folder).map((name) => join(folder, name));
}

function appendToAll(folder: string, text: string): void {
  for (const path of listFiles(folder)) appendFileSync(path, text);
}
