/** Scenarios of a disk that takes nothing. They mount a small one, so they need a mount namespace. */
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { attempt } from "../../src/lib/errors.ts";
import { check, type Site } from "./site.ts";

const SETTINGS = { ".claude/settings.json": `{"model": "opus", "note": "${"x".repeat(9000)}"}` };

export function fullDisk(site: Site): Promise<string> {
  return onOwnDisk(site, async () => {
    // The log and the journal each end in a partly used page, so their next writes are cut short.
    check(await site.denies("big.txt"), "no denial before the disk was full");
    while (attempt(() => appendFileSync(site.path(".token-optimizer/filler"), "x".repeat(4096)) ?? true));
    for (let call = 0; call < 100; call++) check(!(await site.denies("big.txt")), "a second denial on a full disk");
    await refusesCleanly(site, "ENOSPC");

    rmSync(site.path(".token-optimizer/filler"));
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

async function onOwnDisk(site: Site, scenario: () => Promise<string>): Promise<string> {
  mkdirSync(site.root, { recursive: true });
  mount("-t", "tmpfs", "-o", "size=1m", "tmpfs", site.root);
  try {
    site.create("mode: redirect\nrouting_mode: on", SETTINGS);
    return await scenario();
  } finally {
    Bun.spawnSync(["umount", site.root]);
  }
}

function mount(...args: string[]): void {
  const { success, stderr } = Bun.spawnSync(["mount", ...args]);
  check(success, `could not mount a disk: ${stderr}`);
}
