import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { installableNamed } from "../src/clients/installable.ts";
import { makeSampleDocument } from "../src/clients/shared/probe-session.ts";
import { MOD_PROTOCOL } from "../src/core/event.ts";
import { setUpTrial } from "../src/install/trial.ts";
import { memoized } from "../src/lib/memoize.ts";
import { run, type Scratch, withScratch } from "../src/lib/scratch.ts";
import type { Fields } from "../src/lib/values.ts";
import { EXPAND_MACROS } from "./macros.ts";
import { MOD_FACTS, STATUS, writeUserConfig } from "./sample-calls.ts";

export const ROOT = join(import.meta.dir, "..");
export const MAIN = join(ROOT, "src", "main.ts");
export const BINARY = join(ROOT, "dist", "token-optimizer");

/** Another system to compile for, and Bun's runtime for it. */
export interface Cross {
  target: Bun.Build.CompileTarget;
  executablePath: string;
}

/** Grammars are mostly tables, which take a tenth of the room when packed. `outline/code/parser.ts` unpacks them. */
const PACK_GRAMMARS: Bun.BunPlugin = {
  name: "pack-grammars",
  setup(build) {
    build.onLoad({ filter: /\.wasm$/ }, async ({ path }) => ({
      contents: await Bun.zstdCompress(await Bun.file(path).bytes(), { level: 9 }),
      loader: "file",
    }));
  },
};

/**
 * `machine-code` is compiled ahead of time, so it needs no warming up, but Bun can make it only for the system that it runs
 * on. `bytecode` is left to the JIT compiler. `order` has the files that a binary with `recordsOrder` wrote as it ran.
 */
export interface CompileOptions {
  form: "machine-code" | "bytecode";
  cross?: Cross;
  order?: string[];
  recordsOrder?: boolean;
  plugins?: Bun.BunPlugin[];
}

/** Compiles one entry point. The benchmark builds its empty executable with the same options. */
export async function compile(entry: string, outfile: string, options: CompileOptions): Promise<void> {
  const { form, cross, order, recordsOrder, plugins = [] } = options;
  const isAheadOfTime = form === "machine-code";
  // bun-types does not have all of these options yet.
  const particular = isAheadOfTime
    ? { aot: true, functionSource: false, aotOrder: order, aotRecordOrder: recordsOrder }
    : // A hook call is over before compiling a hot loop would pay. The CLI restores the normal policy.
      { ...cross, jitPolicy: 100, bytecodeOrder: order };
  // Trimming leaves out the parts of Bun that nothing calls. It splits the code into many segments, which macOS is not known to accept.
  const isForMacos = (cross?.target ?? process.platform).includes("darwin");
  const trimmed = !isForMacos && { trim: { locales: ["en"] } };
  await Bun.build({
    entrypoints: [entry],
    format: "esm",
    minify: true,
    // Each import() becomes its own chunk, so the hook never evaluates the CLI's libraries.
    ...(!isAheadOfTime && { bytecode: true, splitting: true }),
    plugins: [PACK_GRAMMARS, ...(isAheadOfTime ? [EXPAND_MACROS] : []), ...plugins],
    compile: {
      outfile,
      ...particular,
      ...trimmed,
      // The binary runs inside untrusted repositories, and a bunfig.toml can preload a script.
      autoloadBunfig: false,
      autoloadDotenv: false,
    },
  });
}

/** Gives `use` a way to compile the product, for this system or another, laid out by a run of its hook on this machine. */
export function withCompiler(
  use: (compileTo: (outfile: string, cross?: Cross) => Promise<void>) => Promise<void>,
): Promise<void> {
  return withScratch(async (scratch) => {
    const recordOrder = memoized(async (form: CompileOptions["form"]) => {
      const draft = join(scratch.folder, `${form}.exe`);
      await compile(MAIN, draft, { form, recordsOrder: true });
      return recordHookProfiles(scratch, draft);
    });
    await use(async (outfile, cross) => {
      const form = cross ? "bytecode" : "machine-code";
      await compile(MAIN, outfile, { form, cross, order: await recordOrder(form) });
    });
  });
}

// `--quick` takes a fifth of the time, and gives a binary that does the same more slowly.
if (import.meta.main && Bun.argv.includes("--quick")) await compile(MAIN, BINARY, { form: "bytecode" });
else if (import.meta.main) await withCompiler((compileTo) => compileTo(BINARY));

/** Has the binary list the functions that a hook call runs, so that the second build can store them side by side. */
async function recordHookProfiles(scratch: Scratch, binary: string): Promise<string[]> {
  const cwd = `${binary}.repo`;
  const home = `${binary}.home`;
  await setUpTrial(
    { ...scratch, repo: cwd, home },
    { client: await installableNamed("claude"), settings: { mode: "redirect", cost_gate: true, routing_mode: "on" } },
    { "sample.txt": makeSampleDocument("the end").repeat(2) },
  );
  // The cost gate weighs a call that has a model and a transcript.
  const transcript = join(scratch.folder, "transcript.jsonl");
  writeFileSync(transcript, JSON.stringify({ type: "assistant", message: { usage: { input_tokens: 1 } } }));
  const conversation = { cwd, model: "claude-opus-5-6", transcript_path: transcript };
  const read = { tool_name: "Read", tool_input: { file_path: "sample.txt" } };
  const profiles: string[] = [];
  const record = async (call: Fields, args = ["hook", "--platform=claude"]): Promise<void> => {
    const id = `${profiles.length}`;
    const profile = join(scratch.folder, `${basename(binary)}.${id}.order`);
    const stdin = JSON.stringify({ ...conversation, session_id: id, tool_use_id: id, ...call });
    const env = { BUN_BYTECODE_ORDER_OUT: profile, BUN_AOT_ORDER_OUT: profile, HOME: home };
    await run([binary, ...args], { cwd, env, stdin, timeoutSeconds: 30 });
    profiles.push(profile);
  };
  // The commonest calls come first.
  await record(read);
  await record({ tool_name: "Edit", tool_input: { file_path: "sample.txt" } });
  await record({ ...read, tool_response: { type: "text", file: { content: "text", startLine: 1 } } });
  await record({ tool_name: "Bash", tool_input: { command: "cat sample.txt | head -500 | nl | sed -n 1,400p" } });
  await record({ hook_event_name: "UserPromptSubmit", prompt: 'Please fix the "typo", and use only one commit.' });
  writeUserConfig(home);
  await record(read);
  for (const facts of Object.values(MOD_FACTS)) await record({ hook_event_name: "Mod", protocol: MOD_PROTOCOL, facts });
  await record(STATUS, ["statusline"]);
  return profiles;
}
