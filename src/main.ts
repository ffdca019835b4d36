import { hookOptions } from "./hook/options.ts";
import { runHook } from "./hook/run.ts";

const argv = Bun.argv.slice(2);
const options = hookOptions(argv);

if (options) {
  runHook(options);
} else {
  import("./cli/run.ts").then(async ({ runCli }) => {
    process.exitCode = await runCli(argv);
  });
}
