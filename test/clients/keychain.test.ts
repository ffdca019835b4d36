import { expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pointAtModel } from "../../src/clients/shared/session.ts";
import { DRIVERS, scratchOf } from "../support/clients.ts";
import { Repo } from "../support/repo.ts";

test.if(process.platform === "darwin")("no start of Claude Code by optimize reaches the security tool", () => {
  const repo = new Repo();
  const [reached, answers] = [repo.path("reached"), repo.path("answers")];
  const put = (name, script) => writeFileSync(join(repo.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  put("security", `: >"${reached}"`);
  put("claude", `security find-generic-password -w; echo "$1 $?" >>"${answers}"; echo 2.1.358`);
  repo.run("optimize --set deferred_tools_claude=[Workflow] --yes");
  expect(new Set(readFileSync(answers, "utf8").trim().split("\n"))).toEqual(new Set(["--version 44", "-p 44"]));
  expect(existsSync(reached)).toBe(false);
});

test("each client is told to keep its logins in the scratch home", () => {
  const repo = new Repo();
  const point = (id) => pointAtModel(DRIVERS[id], scratchOf(repo), { url: "http://127.0.0.1:1" }, repo.env).env;
  expect(point("claude").CLAUDE_SECURESTORAGE_CONFIG_DIR).toStartWith(repo.home);
  expect(point("copilot-cli").COPILOT_DISABLE_KEYTAR).toBe("1");
  expect(Bun.TOML.parse(readFileSync(join(point("codex").CODEX_HOME, "config.toml"), "utf8"))).toMatchObject({
    cli_auth_credentials_store: "file",
    mcp_oauth_credentials_store: "file",
  });
});
