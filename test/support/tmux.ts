/** A program's real screen, in a tmux server of its own. */
import { join } from "node:path";
import { pointAtModel, startModel } from "../../src/clients/shared/session.ts";
import { CLIENTS } from "../../src/clients/table.ts";
import { CLIENT_BIN, DRIVERS, keepUserConfig, scratchOf } from "./clients.ts";
import { SCRATCH } from "./repo.ts";

const TMUX = Bun.which("tmux");
export const HAS_TMUX = Boolean(TMUX);

let servers = 0;

/** Waits until `check` gives something, and returns that. `describe` adds to the error if it never does. */
export async function waitFor(check, describe = () => "", seconds = 30) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await Bun.sleep(100)) {
    const found = check();
    if (found) return found;
  }
  throw new Error(`it never came to ${check}\n${describe()}`);
}

/** Starts a command with exactly this environment. Hold the result with `using`, so that the server ends. */
export function openScreen(command, { cwd, env, columns = 120 }) {
  // macOS allows a socket a path of 103 bytes, of which its temporary folder takes 57.
  const socket = join(SCRATCH, `tmux-${++servers}`);
  const tmux = (...args) =>
    Bun.spawnSync([TMUX, "-u", "-f", "/dev/null", "-S", socket, ...args], { env }).stdout.toString();
  // A program that fails leaves its last words on the screen.
  tmux(
    "set",
    "-g",
    "remain-on-exit",
    "on",
    ";",
    "new-session",
    "-d",
    "-x",
    `${columns}`,
    "-y",
    "40",
    "-c",
    cwd,
    "env",
    ...command,
  );
  const read = () => tmux("capture-pane", "-p");
  const see = (pattern) => waitFor(() => read().match(pattern), read);
  return {
    read,
    see,
    press: (...keys) => tmux("send-keys", ...keys),
    resize: (width) => tmux("resize-window", "-x", `${width}`),
    /** Types a line, and sends it once the program has drawn it. */
    async submit(text) {
      tmux("send-keys", "-l", text);
      await waitFor(() => read().includes(text), read);
      await Bun.sleep(200);
      tmux("send-keys", "Enter");
    },
    [Symbol.dispose]: () => tmux("kill-server"),
  };
}

/** What takes each client past its first-run questions, and the text that shows that it is ready for a prompt. */
const FIRST_RUNS = {
  claude: {
    files: ({ root }) => ({
      "~/.claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: ["scripted"] },
        projects: { [root]: { hasTrustDialogAccepted: true } },
      }),
    }),
    args: ["--permission-mode", "default"],
    ready: /❯/,
  },
  codex: { files: () => ({}), args: [], ready: /› [\s\S]*GPT-/ },
  "copilot-cli": {
    files: ({ root }) => ({ "~/.copilot/config.json": JSON.stringify({ trustedFolders: [root] }) }),
    args: ["--no-auto-update"],
    ready: /❯/,
  },
};

/** A real client at its prompt, against the scripted model. `turns` fills with the requests that it sends. */
export async function openClient(
  repo,
  id,
  { main = [], worker = [], args = [], env = {}, columns, meter, bin = CLIENT_BIN, driver = DRIVERS[id] } = {},
) {
  const { files, ready, args: firstRunArgs } = FIRST_RUNS[id];
  repo.write(files(repo));
  const model = startModel(driver, { main, worker, meter });
  const offline = pointAtModel(keepUserConfig(driver), scratchOf(repo), model, { PATH: repo.env.PATH, ...env });
  const executable = join(bin, CLIENTS.find((client) => client.id === id).executable);
  const screen = openScreen([executable, ...firstRunArgs, ...offline.args, ...args], {
    cwd: repo.root,
    env: offline.env,
    columns,
  });
  const close = () => {
    screen[Symbol.dispose]();
    model.stop();
  };
  await screen.see(ready).catch((error) => {
    close();
    throw error;
  });
  return { ...screen, turns: model.turns, [Symbol.dispose]: close };
}
