import { parseOldFlags } from "./cli/old-flags.ts";
import { runHook } from "./hook/run.ts";
import { hasFormerFiles } from "./lib/user-folders.ts";

const argv = Bun.argv.slice(2);
const oldFlags = parseOldFlags(argv);

if (oldFlags?.mode === "hook" && hasFormerFiles(Bun.env))
  import("./install/former-files.ts").then(({ moveFormerFiles }) => {
    moveFormerFiles(Bun.env);
    runHook(oldFlags);
  });
else if (oldFlags?.mode === "hook") runHook(oldFlags);
else if (argv.join(" ") === "statusline") import("./hook/status-line.ts").then(({ runStatusLine }) => runStatusLine());
else if (!Bun.isMainThread)
  addEventListener("message", ({ data }) =>
    import("./analysis/log-thread.ts").then(({ runLogThread }) => runLogThread(data)),
  );
else import("./cli/run.ts").then(({ runCli }) => runCli(argv, oldFlags));
