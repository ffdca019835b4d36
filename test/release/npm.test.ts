/** The npm packages, through the real package managers and a registry on loopback. */
import { afterAll, describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { platform } from "node:os";
import { dirname, join } from "node:path";
import { packForNpm } from "../../build/release/npm.ts";
import { TARGETS } from "../../build/release/targets.ts";
import { version } from "../../package.json";
import { run } from "../../src/lib/scratch.ts";
import { serveRegistry } from "../support/registry.ts";
import { BINARY, INSTALLED_GLOBALLY, lines, Repo, SCRATCH } from "../support/repo.ts";
import { HAS_TMUX, openScreen } from "../support/tmux.ts";

/** Node and `uname` see the real system, also under test/as-macos.sh. */
const HOST = `${platform()}-${process.arch}`;
const NODE = Bun.which("node");
const REPOSITORY = "https://example.com/owner/repo";
const FOLDER = join(SCRATCH, "npm");
const OTHER = join(SCRATCH, "other");

fs.writeFileSync(OTHER, "not for this system");
await packForNpm(FOLDER, new Map(TARGETS.map((target) => [target, target === HOST ? BINARY : OTHER])), REPOSITORY);
const registry = await serveRegistry(FOLDER);
afterAll(() => registry.stop());

/** A home with no binary, on a machine that has Node. */
function machine() {
  const repo = new Repo({ "big.txt": lines(600), "../tmp/": "" });
  fs.rmSync(join(repo.home, ".local"), { recursive: true });
  const env = {
    HOME: repo.home,
    TMPDIR: repo.path("../tmp"),
    PATH: `${dirname(NODE)}:/usr/bin:/bin`,
    npm_config_registry: registry.url,
    npm_config_update_notifier: "false",
  };
  const sh = (command) => run(["/bin/sh", "-c", command], { cwd: repo.root, env, timeoutSeconds: 100 });
  const lasting = join(repo.bin, "token-optimizer");
  const putLasting = (script) => {
    fs.mkdirSync(repo.bin, { recursive: true });
    fs.writeFileSync(lasting, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  };
  return { repo, env, sh, lasting, putLasting };
}

/** The launcher beside one platform's package, whose binary is this script or else the real one. */
function unpack(script, target = HOST) {
  const modules = join(fs.mkdtempSync(join(SCRATCH, "unpacked-")), "node_modules");
  const [launcher, binary] = ["token-optimizer/bin/launcher.cjs", `token-optimizer-${target}/bin/token-optimizer`].map(
    (path) => join(modules, path),
  );
  for (const path of [launcher, binary]) fs.mkdirSync(dirname(path), { recursive: true });
  const { manifest } = registry.packages.find((one) => one.manifest.name === "token-optimizer");
  fs.writeFileSync(join(modules, "token-optimizer/package.json"), JSON.stringify(manifest));
  fs.copyFileSync(join(import.meta.dir, "../../build/release/launcher.cjs"), launcher);
  if (script) fs.writeFileSync(binary, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  else fs.copyFileSync(BINARY, binary);
  return launcher;
}

test("no package has a script, and each names the repository", () => {
  const manifests = registry.packages.map(({ manifest }) => manifest);
  const launcher = manifests.find(({ bin }) => bin);
  expect(Object.fromEntries(manifests.filter(({ os }) => os).map((one) => [one.name, one.version]))).toEqual(
    launcher.optionalDependencies,
  );
  for (const { scripts, repository } of manifests)
    expect([scripts, repository.url]).toEqual([undefined, `git+${REPOSITORY}.git`]);
});

describe.skipIf(!NODE || INSTALLED_GLOBALLY)("with Node", () => {
  test.each([
    ["npx", "npx --yes"],
    ["bunx", `'${process.execPath}' x`],
  ])("%s leaves a binary only on --yes, and the hook works once its cache is gone", async (name, runner) => {
    const { repo, env, sh, lasting } = machine();
    registry.downloads.length = 0;
    const { stdout } = await sh(`${runner} token-optimizer setup --client claude`);
    expect(stdout).toContain(`so the hook does nothing. To fix that, run: ${name} token-optimizer install.`);
    expect(registry.downloads).toContain(`token-optimizer-${HOST}`);
    expect(registry.downloads.filter((one) => /windows/.test(one))).toEqual([]);
    expect([(await sh(`${runner} token-optimizer doctor`)).exitCode, fs.existsSync(lasting)]).toEqual([1, false]);

    await sh(`${runner} token-optimizer setup --client claude --yes`);
    for (const cache of [join(repo.home, ".npm"), join(repo.home, ".bun"), env.TMPDIR])
      fs.rmSync(cache, { recursive: true, force: true });
    repo.write({ payload: JSON.stringify(repo.payload("Read", { file_path: "big.txt" })) });
    await sh(`{ ${repo.json(".claude/settings.json").hooks.PreToolUse[0].hooks[0].command}\n} < payload`);
    expect(repo.outcomes()).toEqual(["would_redirect full_file_read"]);
  });

  test("a global install is told that hooks start Node, and npm's own link is not replaced", async () => {
    const { sh, lasting } = machine();
    await sh('npm install --global --prefix "$HOME/.local" token-optimizer');
    expect((await sh(`'${lasting}' setup --client claude --yes`)).stdout).toContain("adds Node's start-up");
    expect(await sh(`'${lasting}' install`)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("is npm's"),
    });
    expect(fs.lstatSync(lasting).isSymbolicLink()).toBe(true);
  });

  describe("the offer", () => {
    const launch = `node '${unpack()}'`;

    test.each([
      ["an older binary is replaced", "0.0.1", version],
      ["a newer one stays", "99.0.0", "99.0.0"],
    ])("%s", async (_name, before, after) => {
      const { sh, lasting, putLasting } = machine();
      putLasting(`echo ${before}`);
      await sh(`${launch} setup --scope user --client claude --statusline on --yes`);
      expect((await sh(`'${lasting}' --version`)).stdout).toBe(`${after}\n`);
    });

    test("is not taken by a dry run, and is not made for what runs no binary", async () => {
      const { sh, lasting } = machine();
      expect((await sh(`${launch} setup --client claude --dry-run --yes`)).stdout).toContain("--yes would copy");
      for (const command of ["install --dry-run", "report", "remove --yes", "optimize --yes", "optimize --undo --yes"])
        expect([command, (await sh(`${launch} ${command}`)).exitCode]).toEqual([command, 0]);
      expect(fs.existsSync(lasting)).toBe(false);
    });

    test("can be taken alone with install, which also runs on its own copy", async () => {
      const { repo, sh, lasting, putLasting } = machine();
      putLasting("echo 0.0.1");
      expect((await sh(`${launch} install`)).stdout).toMatch(/in place of 0\.0\.1.*doctor/s);
      expect((await sh(`'${lasting}' install && '${lasting}' --version`)).stdout).toEndWith(`\n${version}\n`);
      expect(fs.readdirSync(repo.bin)).toEqual(["token-optimizer"]);
    });

    test("changes no client if the copy fails", async () => {
      const { repo, sh } = machine();
      repo.write({ "~/.local/bin": "a file" });
      const { exitCode, stderr } = await sh(`${launch} setup --client claude --yes`);
      expect([exitCode, stderr, repo.has(".claude")]).toEqual([1, expect.stringContaining("could not write"), false]);
    });

    test.skipIf(!HAS_TMUX).each([
      ["Enter", true],
      ["n", false],
    ])("on a terminal is a question, answered with %s", async (key, isCopied) => {
      const { repo, env, lasting } = machine();
      using screen = openScreen(["sh", "-c", `${launch} setup --client claude`], { ...repo, cwd: repo.root, env });
      await screen.see("Apply these changes?");
      screen.press("y", "Enter");
      await screen.see("outlasts this run");
      screen.press(...new Set([key, "Enter"]));
      await screen.see("start it with: npx token-optimizer");
      expect([fs.existsSync(lasting), repo.has(".claude/settings.json")]).toEqual([isCopied, true]);
    });
  });

  describe("the launcher", () => {
    const start = (launcher, ...args) => Bun.spawnSync([NODE, launcher, ...args], { stdin: Buffer.from("in\n") });
    /** Runs it as if Node were on another system. */
    const startOn = (change, launcher) => start("-e", `${change}; require(${JSON.stringify(launcher)})`);
    const pretend = (key, value) => `Object.defineProperty(process, "${key}", { value: ${value} })`;

    test("passes on arguments, streams and the exit code", () => {
      const done = start(unpack('cat; printf "[%s]" "$@"; echo err >&2; exit 2'), "a b", "", "$HOME");
      expect([`${done.stdout}`, `${done.stderr}`, done.exitCode]).toEqual(["in\n[a b][][$HOME]", "err\n", 2]);
    });

    test.each(["INT", "TERM", "HUP", "QUIT"])("passes on SIG%s, and waits for the binary to clean up", async (name) => {
      const script = `trap 'sleep 0.2; exit 7' ${name}; echo ready; for i in $(seq 300); do sleep 0.1; done`;
      const child = Bun.spawn([NODE, unpack(script)]);
      await child.stdout.getReader().read();
      child.kill(`SIG${name}`);
      expect(await child.exited).toBe(7);
    });

    test("ends by the signal that ended the binary", () => {
      expect(start(unpack("kill -TERM $$")).signalCode).toBe("SIGTERM");
      expect(start(unpack("kill -PIPE $$")).success).toBe(false);
    });

    test("takes the musl build where Node has no glibc", () => {
      const musl = [pretend("platform", '"linux"'), pretend("report", "{ getReport: () => ({ header: {} }) }")];
      expect(`${startOn(musl.join(";"), unpack("echo musl", `linux-${process.arch}-musl`)).stdout}`).toBe("musl\n");
    });

    test("names the package that is missing, or the system that has none", () => {
      const launcher = unpack("exit 0", "elsewhere");
      const { exitCode, stderr } = start(launcher);
      expect([exitCode, `${stderr}`]).toEqual([1, expect.stringContaining(`--package token-optimizer-${HOST}@`)]);
      expect(`${startOn(pretend("platform", '"aix"'), launcher).stderr}`).toContain("there is no build for aix-");
    });
  });
});
