import { hookOptions } from "./hook/options.ts";
import { runHook } from "./hook/run.ts";

const argv = Bun.argv.slice(2);
const options = hookOptions(argv);

if (options) {
  await runHook(options);
} else {
  const { runCli } = await import("./cli/run.ts");
  process.exitCode = await runCli(argv);
}
