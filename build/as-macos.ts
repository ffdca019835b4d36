/** Builds the binary for test/as-macos.sh: it runs on this system, and takes every branch that it would on macOS. */
import { join } from "node:path";
import { compile, MAIN, ROOT } from "./compile.ts";

/** The bundler's `define` cannot do this, because compiling sets `process.platform` itself. */
const REPLACE_PLATFORM: Bun.BunPlugin = {
  name: "replace-platform",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await Bun.file(path).text()).replaceAll("process.platform", '"darwin"'),
    }));
  },
};

await compile(MAIN, join(ROOT, "dist", "as-macos", "token-optimizer"), {
  form: "bytecode",
  plugins: [REPLACE_PLATFORM],
});
