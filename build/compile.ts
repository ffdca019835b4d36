import { join } from "node:path";

const ROOT = join(import.meta.dir, "..");
export const BINARY = join(ROOT, "dist", "token-optimizer");

/** Compiles one entry point. The benchmark builds its empty executable with the same options. */
export async function compile(entry: string, outfile: string): Promise<void> {
  await Bun.build({
    entrypoints: [entry],
    format: "esm",
    bytecode: true,
    minify: true,
    // Each import() becomes its own chunk, so the hook never evaluates the CLI's libraries.
    splitting: true,
    // The binary runs inside untrusted repositories, and a bunfig.toml can preload a script.
    compile: { outfile, autoloadBunfig: false, autoloadDotenv: false },
  });
}

if (import.meta.main) await compile(join(ROOT, "src", "main.ts"), BINARY);
