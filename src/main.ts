import { parseOldFlags } from "./cli/old-flags.ts";
import { runHook } from "./hook/run.ts";

const argv = Bun.argv.slice(2);
const oldFlags = parseOldFlags(argv);

if (oldFlags?.mode === "hook") runHook(oldFlags);
else if (argv.join(" ") === "statusline") import("./hook/status-line.ts").then(({ runStatusLine }) => runStatusLine());
else if (!Bun.isMainThread) import("./analysis/log-thread.ts");
else import("./cli/run.ts").then(({ runCli }) => runCli(argv, oldFlags));
