import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { installableNamed } from "../src/clients/installable.ts";
import { MOD_PROTOCOL } from "../src/core/event.ts";
import { sampleDocument, setUpTrial } from "../src/install/trial.ts";
import { run, type Scratch, withScratch } from "../src/lib/scratch.ts";
import type { Fields } from "../src/lib/values.ts";
import { MOD_FACTS, STATUS, writeUserConfig } from "./sample-calls.ts";

export const ROOT = join(import.meta.dir, "..");
const MAIN = join(ROOT, "src", "main.ts");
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

/** Compiles one entry point. The benchmark builds its empty executable with the same options. */
export async function compile(entry: string, outfile: string, bytecodeOrder?: string[], cross?: Cross): Promise<void> {
  // Leaves out the parts of Bun that nothing calls. bun-types does not have this option yet.
  const trimmed = { trim: { locales: ["en"] } };
  await Bun.build({
    entrypoints: [entry],
    format: "esm",
    bytecode: true,
    minify: true,
    // Each import() becomes its own chunk, so the hook never evaluates the CLI's libraries.
    splitting: true,
    plugins: [PACK_GRAMMARS],
    compile: {
      outfile,
      ...cross,
      ...trimmed,
      // The binary runs inside untrusted repositories, and a bunfig.toml can preload a script.
      autoloadBunfig: false,
      autoloadDotenv: false,
      // A hook call is over before compiling a hot loop would pay. The CLI restores the normal policy.
      jitPolicy: 100,
      bytecodeOrder,
    },
  });
}

/** Gives `use` a way to compile the product, laid out by a run of its hook on this machine. */
export function withCompiler(
  use: (compileTo: (outfile: string, cross?: Cross) => Promise<void>) => Promise<void>,
): Promise<void> {
  return withScratch(async (scratch) => {
    const draft = join(scratch.folder, "draft.exe");
    await compile(MAIN, draft);
    const profiles = await recordHookProfiles(scratch, draft);
    await use((outfile, cross) => compile(MAIN, outfile, profiles, cross));
  });
}

if (import.meta.main) await withCompiler((compileTo) => compileTo(BINARY));

/** Has the binary list the functions that a hook call runs, so that the second build can store them side by side. */
async function recordHookProfiles(scratch: Scratch, binary: string): Promise<string[]> {
  const cwd = scratch.repo;
  await setUpTrial(
    scratch,
    { client: await installableNamed("claude"), mode: "redirect", settings: { cost_gate: true, routing_mode: "on" } },
    { "sample.txt": sampleDocument("the end").repeat(2) },
  );
  // The cost gate weighs a call that has a model and a transcript.
  const transcript = join(scratch.folder, "transcript.jsonl");
  writeFileSync(transcript, JSON.stringify({ type: "assistant", message: { usage: { input_tokens: 1 } } }));
  const conversation = { cwd, model: "claude-opus-5-6", transcript_path: transcript };
  const read = { tool_name: "Read", tool_input: { file_path: "sample.txt" } };
  const profiles: string[] = [];
  const record = async (call: Fields, args = ["hook", "--platform=claude"]): Promise<void> => {
    const id = `${profiles.length}`;
    const profile = join(scratch.folder, `${id}.order`);
    const stdin = JSON.stringify({ ...conversation, session_id: id, tool_use_id: id, ...call });
    const env = { BUN_BYTECODE_ORDER_OUT: profile, HOME: scratch.home };
    await run([binary, ...args], { cwd, env, stdin, timeoutSeconds: 30 });
    profiles.push(profile);
  };
  // The commonest calls come first.
  await record(read);
  await record({ tool_name: "Edit", tool_input: { file_path: "sample.txt" } });
  await record({ ...read, tool_response: { type: "text", file: { content: "text", startLine: 1 } } });
  await record({ tool_name: "Bash", tool_input: { command: "cat sample.txt | head -500 | nl | sed -n 1,400p" } });
  await record({ hook_event_name: "UserPromptSubmit", prompt: 'Please fix the "typo", and use only one commit.' });
  writeUserConfig(scratch.home);
  await record(read);
  for (const facts of Object.values(MOD_FACTS)) await record({ hook_event_name: "Mod", protocol: MOD_PROTOCOL, facts });
  await record(STATUS, ["statusline"]);
  return profiles;
}
