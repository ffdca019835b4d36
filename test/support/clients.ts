/** The real clients, from test/e2e/node_modules. `bun run test` installs them and cuts off the network. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installableNamed } from "../../src/clients/installable.ts";
import { playSession } from "../../src/clients/shared/session.ts";
import { CLIENTS } from "../../src/clients/table.ts";
import { loadCapabilities } from "../../src/core/client.ts";
import { run } from "../../src/lib/scratch.ts";
import { BINARY, CONFIG, Repo } from "./repo.ts";

/** Each client's driver, by its id. */
export const DRIVERS = Object.fromEntries(
  (await loadCapabilities(CLIENTS, "driver")).map(({ id, driver }) => [id, driver]),
);

export const CLIENT_BIN = join(import.meta.dir, "../e2e/node_modules/.bin");
/** The folder of another version of a client. These are installed on Linux x64 only. */
export const clientFolder = (alias) => join(CLIENT_BIN, "..", alias);
/** As a client started from a desktop has it: without the folder that holds our binary. */
const BARE_PATH = `${dirname(Bun.which("node"))}:/usr/bin:/bin`;
export const CONTENT = "the-last-line";

export function repoWithClients(files = {}) {
  const repo = new Repo(
    { "big.txt": `${"a line of text\n".repeat(499)}${CONTENT}\n`, "sub/": "", ...files },
    "my repo",
  );
  repo.env.PATH = `${repo.bin}:${CLIENT_BIN}:${BARE_PATH}`;
  return repo;
}

export const scratchOf = (repo) => ({ folder: repo.folder, home: repo.home, repo: repo.root });

/** Codex's driver writes the scripted provider over the user's config. This one keeps what the file had. */
export function keepUserConfig(driver) {
  const offline = (scratch, url) => {
    const path = join(scratch.home, ".codex/config.toml");
    const own = existsSync(path) ? readFileSync(path, "utf8") : undefined;
    const pointed = driver.offline(scratch, url);
    if (own === undefined || driver !== DRIVERS.codex) return pointed;
    const provider = readFileSync(path, "utf8").split("\n").filter(Boolean);
    writeFileSync(path, own);
    let table = "";
    const overrides = provider.flatMap((line) => {
      if (!line.startsWith("[")) return ["--config", table + line];
      table = `${line.slice(1, -1)}.`;
      return [];
    });
    return { ...pointed, args: [...pointed.args, ...overrides] };
  };
  return { ...driver, offline };
}

/** Plays a script through a client. Returns each thread's requests. */
export async function play(repo, name, script, changeDriver = {}, otherVersion = undefined) {
  const { executable } = await installableNamed(name);
  const { turns, exitCode, stderr } = await playSession({
    driver: { ...DRIVERS[name], ...changeDriver },
    executable: join(otherVersion ?? CLIENT_BIN, executable),
    scratch: scratchOf(repo),
    prompt: "The parent's task.",
    script: { worker: [], ...script },
    env: { PATH: BARE_PATH },
  });
  if (exitCode !== 0) throw new Error(`${name} exited with ${exitCode}: ${stderr}`);
  return { worker: [], ...Object.groupBy(turns, ({ thread }) => thread) };
}

/** Runs our binary without blocking this process, which may be serving the model. */
export const runAsync = (repo, args, env = {}, timeoutSeconds = 100) =>
  run([BINARY, ...args.split(" ")], { cwd: repo.root, env: { ...repo.env, ...env }, timeoutSeconds });

/** A call that a denial or an outline spells out, as the model would copy it. */
export function callIn(reason, tool) {
  return { tool, input: JSON.parse(reason.match(new RegExp(`${tool}\\((\\{.*?\\})\\)`))[1]) };
}

/** The sample is too small for the cost gate to hold it back from Codex, whose worker starts with a large prefix. */
export function withoutCostGate(repo) {
  const path = join(repo.root, CONFIG);
  writeFileSync(path, `${readFileSync(path, "utf8").replace(/^cost_gate:.*\n/m, "")}cost_gate: false\n`);
  return repo;
}
