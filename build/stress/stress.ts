/**
 * Runs a binary through every scenario, on Linux. Exits 1 if one fails.
 *
 * Usage: bun run stress [BINARY] [SCENARIO]...
 */
import { resolve } from "node:path";
import { messageOf } from "../../src/lib/errors.ts";
import { withScratch } from "../../src/lib/scratch.ts";
import { BINARY } from "../compile.ts";
import * as disks from "./disks.ts";
import * as teamExports from "./exports.ts";
import * as history from "./history.ts";
import * as inputs from "./inputs.ts";
import * as load from "./load.ts";
import * as migration from "./migration.ts";
import * as notices from "./notices.ts";
import * as opencode from "./opencode.ts";
import { Site } from "./site.ts";
import * as userScope from "./user-scope.ts";

const SCENARIOS = {
  ...inputs,
  ...disks,
  ...userScope,
  ...notices,
  ...history,
  ...migration,
  ...opencode,
  ...teamExports,
  ...load,
};

const [binary = BINARY, ...chosen] = Bun.argv.slice(2);

console.log("| Scenario | Result | Slowest hook, ms |\n|---|---|---|");
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  await withScratch(async ({ repo, home }) => {
    const site = new Site(resolve(binary), repo, home);
    const result = await scenario(site).catch((error) => {
      process.exitCode = 1;
      return `FAILED: ${messageOf(error)}`;
    });
    console.log(`| ${name} | ${result} | ${site.slowest.toFixed(0)} |`);
  });
}
