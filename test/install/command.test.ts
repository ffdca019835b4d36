import { describe, expect, test } from "bun:test";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setup } from "../support/install.ts";
import { PWSH_ENV } from "../support/powershell.ts";
import { INSTALLED_GLOBALLY, lines, Repo } from "../support/repo.ts";

const SHELLS = { sh: ["-c"], bash: ["-c"], pwsh: ["-NoProfile", "-NonInteractive", "-Command"] };

function registered() {
  const repo = new Repo({ "big.txt": lines(600), "sub/": "" }, "my re\\po's");
  for (const client of ["claude", "copilot-cli", "codex"]) setup(repo, client, { mode: "redirect" });
  const nested = (file) => repo.json(file).hooks.PreToolUse[0].hooks[0].command;
  const { bash, powershell } = repo.json(".github/hooks/preToolUse.json").hooks.preToolUse[0];
  return {
    repo,
    commands: [...new Set([nested(".claude/settings.json"), nested(".codex/hooks.json"), bash, powershell])],
  };
}

test("no registered command names this machine", () => {
  const { repo, commands } = registered();
  for (const command of commands) expect(command).not.toContain(repo.folder);
});

for (const [name, flags] of Object.entries(SHELLS)) {
  const shell = Bun.which(name);
  describe.skipIf(!shell)(`under ${name}`, () => {
    const run = (repo, command, PATH) => {
      const stdin = Buffer.from(
        JSON.stringify(repo.payload("Bash", { command: "cat ../big.txt" }, { cwd: repo.path("sub") })),
      );
      const env = { ...PWSH_ENV, HOME: repo.home, PATH };
      const done = Bun.spawnSync([shell, ...flags, command], { cwd: repo.home, env, stdin });
      return { code: done.exitCode, out: done.stdout.toString(), err: done.stderr.toString() };
    };

    test.skipIf(INSTALLED_GLOBALLY)("every entry exits 0 in silence without the binary", () => {
      const { repo, commands } = registered();
      rmSync(join(repo.bin, "token-optimizer"));
      for (const command of commands) {
        expect(run(repo, command, "/usr/bin:/bin")).toEqual({ code: 0, out: "", err: "" });
      }
    });

    test("every entry exits 0 when the binary crashes", () => {
      const { repo, commands } = registered();
      rmSync(join(repo.bin, "token-optimizer"));
      repo.fakeClient("token-optimizer", "'; exit 9; '");
      for (const command of commands) expect(run(repo, command, `${repo.bin}:/usr/bin:/bin`).code).toBe(0);
    });

    if (name !== "pwsh") {
      test("the hook runs from a home with a space and a backslash in its path", () => {
        const { repo, commands } = registered();
        const home = join(repo.folder, "my ho\\me");
        renameSync(repo.home, home);
        repo.home = home;
        expect(run(repo, commands[0], "/usr/bin:/bin").out).toContain('"deny"');
      });
    }

    test("the hook runs, and prints only its reply, from another folder", () => {
      const { repo, commands } = registered();
      // POSIX shells find it with a bare PATH. Windows gives desktop programs the user's whole PATH.
      const { out } = run(repo, commands[0], name === "pwsh" ? `${repo.bin}:/usr/bin:/bin` : "/usr/bin:/bin");
      expect(JSON.parse(out).hookSpecificOutput.permissionDecision).toBe("deny");
    });
  });
}
