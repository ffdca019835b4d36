/** Scenarios in which the disk is full or read-only. */
import { rmSync } from "node:fs";
import { fillDisk, mount, onSmallDisk } from "./mounts.ts";
import { check, type Site } from "./site.ts";

const SETTINGS = { ".claude/settings.json": `{"model": "opus", "note": "${"x".repeat(9000)}"}` };

export function fullDisk(site: Site): Promise<string> {
  return onOwnDisk(site, async () => {
    // The log and the journal each end in a partly used page, so their next writes are cut short.
    check(await site.denies("big.txt"), "no denial before the disk was full");
    const filler = fillDisk(site.path(".token-optimizer"));
    for (let call = 0; call < 100; call++) check(!(await site.denies("big.txt")), "a second denial on a full disk");
    await refusesCleanly(site, "ENOSPC");

    rmSync(filler);
    check(await site.denies("big.txt", { session_id: "later" }), "no denial once there was room again");
    const { stdout } = await site.command(["report", "--json"]);
    check(JSON.parse(stdout).decisions.redirect === 2, "a line that was cut short spoilt the next one");
    return "reads passed, setup changed nothing, and the gate and the log recovered";
  });
}

export function readOnly(site: Site): Promise<string> {
  return onOwnDisk(site, async () => {
    mount("-o", "remount,ro", site.root);
    await refusesCleanly(site, "EROFS");
    return "reads and prompts passed, and setup named the cause";
  });
}

async function refusesCleanly(site: Site, cause: string): Promise<void> {
  const before = site.userFiles();
  const fresh = { session_id: "fresh" };
  check(!(await site.denies("big.txt", fresh)), "a denial that could not be stored");
  const prompt = { ...fresh, hook_event_name: "UserPromptSubmit", prompt: "spawn opus agent" };
  check(!(await site.hook("", {}, prompt)).includes("route_"), "an assignment that could not be stored");
  const { exitCode, stderr } = await site.command(["setup", "--client", "claude"]);
  check(exitCode === 1 && stderr.includes(cause), `setup said: ${stderr}`);
  check(site.userFiles() === before, "a failed setup changed the user's files");
}

function onOwnDisk(site: Site, scenario: () => Promise<string>): Promise<string> {
  return onSmallDisk(site.root, () => {
    site.create("mode: redirect\nrouting_mode: on", SETTINGS);
    return scenario();
  });
}
