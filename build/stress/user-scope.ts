/** Scenarios of the user-wide state, which the hooks and the mods of every repository share. */
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { makeRepository } from "../../src/install/trial.ts";
import { MOD_FACTS, STATUS } from "../sample-calls.ts";
import { fillDisk, mount, onSmallDisk } from "./mounts.ts";
import { BIG, check, inParallel, Site, USER_LOG } from "./site.ts";

const PING = { answered: true, tokens: { input: 1, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 200_000, output: 1 } };

export async function manyRepositories(outer: Site): Promise<string> {
  const [calls, count] = [2000, 50];
  outer.createUser();
  const sites = Array.from({ length: count }, (_, index) => new Site(outer.binary, outer.path(`${index}`), outer.home));
  for (const { root } of sites) makeRepository(root, { "big.txt": BIG });
  let denials = 0;
  // Neighbouring calls come from one repository, so that its first calls really race.
  await inParallel(calls, 64, async (index) => {
    const site = sites[Math.floor(index / (calls / count))] as Site;
    if (await site.denies("big.txt", { session_id: site.root })) denials++;
    outer.slowest = Math.max(outer.slowest, site.slowest);
  });
  const log = outer.log(join(outer.home, USER_LOG));
  const named = new Set(log.map(([, , , detail]) => detail?.match(/repository=\w+/)?.[0]));
  check(denials === count, `${denials} denials in ${count} repositories`);
  check(log.length === calls && named.size === count, `${log.length} log lines about ${named.size} repositories`);
  check(
    sites.every(({ root }) => readdirSync(root).length === 2),
    "a hook wrote in a repository",
  );
  return `${calls} whole log lines, and one denial in each of ${count} repositories`;
}

export async function userKills(site: Site): Promise<string> {
  const settings = join(site.home, ".claude/settings.json");
  const original = '{\r\n\t"model": "opus"\r\n}';
  site.createUser();
  await Bun.write(settings, original);
  let killed = await site.killHooks(100);
  site.log(join(site.home, USER_LOG));

  const setup = ["setup", "--scope", "user", "--client", "claude"];
  const { milliseconds, exitCode, stderr } = await site.command(setup);
  check(exitCode === 0, `setup said: ${stderr}`);
  for (let round = 0; round < 50; round++) {
    const removal = await site.command(["remove", "--scope", "user"]);
    check(removal.exitCode === 0, `remove failed after a kill: ${removal.stderr}`);
    check((await Bun.file(settings).text()) === original, "the user's settings differ after a killed setup");
    killed += Number(await site.killAfter(milliseconds * (0.4 + round / 75), setup));
    await Bun.file(settings).json();
  }
  return `${killed} of 150 hooks and setups were killed in mid-run; the log and the user's settings are whole`;
}

export function fullHome(site: Site): Promise<string> {
  return onSmallDisk(site.home, async () => {
    site.createUser();
    check(await site.denies("big.txt"), "no denial before the disk was full");
    const filler = fillDisk(site.home);
    for (let call = 0; call < 50; call++) check(!(await site.denies("big.txt")), "a second denial on a full disk");
    await refusesCleanly(site, "ENOSPC");
    rmSync(filler);
    check(await site.denies("big.txt", { session_id: "later" }), "no denial once there was room again");
    site.log(join(site.home, USER_LOG));
    return "reads, the mod and the status line went on, setup named the cause, and the gate and the log recovered";
  });
}

export function readOnlyHome(site: Site): Promise<string> {
  return onSmallDisk(site.home, async () => {
    site.createUser();
    mount("-o", "remount,ro", site.home);
    await refusesCleanly(site, "EROFS");
    return "reads, the mod and the status line went on, and setup named the cause";
  });
}

export async function modEvents(site: Site): Promise<string> {
  site.createUser("routing_mode: on\ncache_ttl: 1h");
  const pings = 300;
  await inParallel(pings, 32, async (index) => {
    const session = { session_id: `${index % 30}` };
    check((await site.sendFromMod(MOD_FACTS.open, session)).includes('"follow"'), "an opening was not followed");
    await site.sendFromMod({ ...MOD_FACTS.idle, after: "ping", pings: 1, ping: PING }, session);
  });
  const logged = site.log(join(site.home, USER_LOG)).filter(([, outcome]) => outcome === "ping").length;
  check(logged === pings, `${logged} log lines for ${pings} pings`);

  const due = {
    ...MOD_FACTS.idle,
    after: "wake",
    state: { ...MOD_FACTS.idle.state, cache: { lifetime: "1h", expiresAt: Date.now() + 10_000 } },
  };
  const request = { ...MOD_FACTS.open, kind: "request", prompt: "Fix it", index: 0, chosen: {}, failures: [] };
  let odd = 0;
  for (const facts of [MOD_FACTS.open, due, request]) {
    for (const key of Object.keys(facts)) {
      for (const value of [undefined, null, -1, [], "x".repeat(1e6)]) {
        await site.sendFromMod({ ...facts, [key]: value });
        odd++;
      }
    }
  }
  check(!(await site.sendFromMod({ ...due, pings: 3, ping: PING })).includes('"ping"'), "a ping past the user's limit");
  return `${2 * pings} events from 30 conversations at once, each ping logged; ${odd} with a fact missing or of the wrong kind`;
}

async function refusesCleanly(site: Site, cause: string): Promise<void> {
  const fresh = { session_id: "fresh" };
  check(!(await site.denies("big.txt", fresh)), "a denial that could not be stored");
  for (const facts of Object.values(MOD_FACTS)) await site.sendFromMod(facts, fresh);
  const line = await site.command(["statusline"], JSON.stringify({ ...STATUS, cwd: site.root, workspace: {} }));
  check(line.exitCode === 0 && line.stdout.includes("250k"), `the status line was: ${line.stdout}`);
  const { exitCode, stderr } = await site.command(["setup", "--scope", "user", "--client", "claude"]);
  check(exitCode === 1 && stderr.includes(cause), `setup said: ${stderr}`);
  check(!(await Bun.file(join(site.home, ".claude/settings.json")).exists()), "a failed setup left settings");
}
