import { expect, test } from "bun:test";
import { compileExemptPaths } from "../../../src/levers/read-gate/exempt.ts";

test.each([
  ["CLAUDE.md", "/r/p/claude.MD", true],
  ["CLAUDE.md", "/r/CLAUDE.md", true],
  ["**/.claude/rules/**", "/home/u/.claude/rules/a/b.md", true],
  ["*.md", "/r/p/.hidden/.a.md", true],
  ["docs/", "/r/p/docs/a/b.txt", true],
  ["docs/", "/r/p/docs", false],
  ["docs/", "/r/p/src/docs/b.txt", false],
  ["docs/", "/r/docs/b.txt", false],
  ["app/(auth)/*.ts", "/r/p/app/(auth)/a.ts", true],
  ["app/(auth)/*.ts", "/r/p/app/auth/a.ts", false],
  ["c++/*.{h,cc}", "/r/p/c++/a.cc", true],
  ["*.{md}", "/r/p/a.md", true],
  ["[!a].txt", "/r/p/b.txt", true],
  ["[!a].txt", "/r/p/a.txt", false],
  ["app/\\[id\\]/*", "/r/p/app/[id]/a.ts", true],
  ["!a.txt", "/r/p/b.txt", false],
  ["a|b", "/r/p/a", false],
  ["É*.md", "/r/p/été.md", true],
])("%s matches %s: %p", (glob, path, matches) => {
  expect(compileExemptPaths([glob], "/r/p")(path)).toBe(matches);
});

test("an empty list matches nothing", () => expect(compileExemptPaths([], "/r")("/r/a")).toBe(false));
