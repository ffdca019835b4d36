import { expect, test } from "bun:test";
import { BINARY, Repo } from "../support/repo.ts";

test("a question is drawn whole on a plain console, as Linux's and Windows' classic one are", async () => {
  const repo = new Repo();
  let screen = "";
  const data = (terminal, bytes) => {
    screen += bytes;
    if (screen.includes("a name")) terminal.write("\x03");
  };
  const env = { ...repo.env, TERM: "linux" };
  const child = Bun.spawn([BINARY], { cwd: repo.root, env, terminal: { cols: 200, data }, timeout: 60_000 });
  await child.exited;
  child.terminal.close();
  expect(screen).toContain("a name");
  expect(screen).not.toContain("undefined");
});
