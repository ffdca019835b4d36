import { expect, test } from "bun:test";
import { join } from "node:path";
import { findSetting, findVariable, readSettingsChain } from "../../src/clients/claude/precedence.ts";
import { withScratch } from "../../src/lib/scratch.ts";
import { writeScratchFile } from "../../src/lib/write.ts";

test("local settings win over the project's, those over the user's, and a file's variable over the shell's", () =>
  withScratch(async ({ home, repo }) => {
    const write = (folder, name, values) => writeScratchFile(join(folder, ".claude", name), JSON.stringify(values));
    write(home, "settings.json", { a: 1, b: 1, c: 1, env: { X: "user" } });
    write(repo, "settings.json", { a: 2, b: 2 });
    write(repo, "settings.local.json", { a: false });
    writeScratchFile(join(repo, ".git/HEAD"), "");
    const env = { HOME: home, X: "shell", Y: "shell" };
    const scopesFrom = (cwd) => ["a", "b", "c"].map((key) => findSetting(readSettingsChain(cwd, env), key).scope);

    expect(scopesFrom(repo)).toEqual(["local", "project", "user"]);
    expect(scopesFrom(join(repo, "sub"))).toEqual(["local", "user", "user"]);
    expect(["X", "Y", "Z"].map((name) => findVariable(readSettingsChain(repo, env), name)?.scope)).toEqual([
      "user",
      "shell",
      undefined,
    ]);
    writeScratchFile(join(repo, ".claude/settings.json"), '{"b": 2,}');
    expect(scopesFrom(repo)).toEqual(["local", "user", "user"]);
  }));
