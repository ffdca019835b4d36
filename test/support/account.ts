/** A user's account on any system, Windows included. It needs neither a POSIX shell nor a symbolic link. */
import * as fs from "node:fs";
import { platform } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { claudeDriver } from "../../src/clients/claude/driver.ts";
import { playSession } from "../../src/clients/shared/session.ts";
import { cleanEnv, run } from "../../src/lib/scratch.ts";
import { EXECUTABLE, findBinaryFolder } from "../../src/lib/user-folders.ts";
import { BINARY, SCRATCH } from "./repo.ts";

export const IS_WINDOWS = process.platform === "win32";

/** The variable names another `node_modules`, such as one with the clients for Windows. */
export const CLIENT_PACKAGES = process.env.TOKEN_OPTIMIZER_CLIENTS ?? join(import.meta.dir, "../e2e/node_modules");
const CLAUDE_FOLDER = join(CLIENT_PACKAGES, `@anthropic-ai/claude-code-${platform()}-${process.arch}`);
const SYSTEM_PATH = IS_WINDOWS ? process.env.PATH : "/usr/bin:/bin";

/** Its name has a space and a letter outside ASCII. It has Claude Code, a repository, and our binary in the usual folder. */
export class Account {
  folder = fs.realpathSync.native(fs.mkdtempSync(join(SCRATCH, "case-")));
  home = join(this.folder, "Zoë Q");
  root = join(this.home, "my repo");
  env = cleanEnv(this, process.env);

  constructor(files = {}) {
    const temporary = join(this.home, "tmp");
    Object.assign(this.env, { TMPDIR: temporary, TEMP: temporary, TMP: temporary });
    if (IS_WINDOWS) {
      // Git Bash and roaming accounts set HOME, and no client follows it.
      this.env.HOME = join(this.folder, "elsewhere");
      this.env.APPDATA = join(this.home, "AppData/Roaming");
      this.env.LOCALAPPDATA = join(this.home, "AppData/Local");
    }
    this.bin = findBinaryFolder(this.env);
    this.env.PATH = [this.bin, CLAUDE_FOLDER, SYSTEM_PATH].join(delimiter);
    for (const folder of [temporary, this.bin, this.path(".git/objects"), this.path(".git/refs")])
      fs.mkdirSync(folder, { recursive: true });
    fs.copyFileSync(BINARY, join(this.bin, EXECUTABLE));
    this.write({ ".git/HEAD": "ref: refs/heads/main\n", ...files });
  }

  /** A name is in the repository, or in the home folder if it starts with `~/`. */
  path = (name) => (name.startsWith("~/") ? join(this.home, name.slice(2)) : join(this.root, name));
  read = (name) => fs.readFileSync(this.path(name), "utf8");
  has = (name) => fs.existsSync(this.path(name));

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), content);
    }
    return this;
  }

  /** What our binary prints. It must exit 0. */
  async run(args, { stdin, env, binary = join(this.bin, EXECUTABLE) } = {}) {
    const { PATH, ...others } = { ...this.env, ...env };
    const spelled = { ...others, [IS_WINDOWS ? "Path" : "PATH"]: PATH };
    const options = { cwd: this.root, env: spelled, stdin, timeoutSeconds: 600 };
    const { exitCode, stdout, stderr } = await run([binary, ...(args.split?.(" ") ?? args)], options);
    if (exitCode !== 0) throw new Error(`${args} exited with ${exitCode}:\n${stdout}${stderr}`);
    return stdout;
  }

  runJson = async (args, options) => JSON.parse(await this.run(`${args} --json`, options));

  /** One conversation of the real Claude Code with a scripted model. It leaves a log. Returns the model's turns. */
  async converse(script, args = []) {
    const { turns, exitCode, stderr } = await playSession({
      driver: { ...claudeDriver, promptArgs: (prompt) => ["-p", prompt, ...args] },
      executable: join(CLAUDE_FOLDER, IS_WINDOWS ? "claude.exe" : "claude"),
      scratch: { folder: this.folder, home: this.home, repo: this.root },
      prompt: "Read the file.",
      script: { worker: [], ...script },
      env: this.env,
    });
    if (exitCode !== 0) throw new Error(`Claude Code exited with ${exitCode}: ${stderr}`);
    return turns;
  }
}
