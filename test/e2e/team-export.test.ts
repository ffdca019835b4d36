import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { play, repoWithClients } from "../support/clients.ts";
import { USER_CONFIG } from "../support/folders.ts";
import { waitFor } from "../support/tmux.ts";

test.each(["claude", "codex"])("a conversation in %s brings the shared folder up to date", async (client) => {
  const repo = repoWithClients({ "~/shared/": "" });
  const shared = join(repo.home, "shared");
  // The driver would have Claude Code keep no log.
  const logging = client === "claude" ? { promptArgs: (prompt) => ["-p", prompt] } : {};
  await play(repo, client, { main: ["An earlier answer."] }, logging);
  repo.write({ [USER_CONFIG]: "export_folder: ~/shared\n" });
  expect(repo.run(`setup --scope user --client ${client} --yes`).code).toBe(0);
  await play(repo, client, { main: ["An answer."] }, logging);
  await waitFor(() => readdirSync(shared).some((name) => name.endsWith(".json")));
  expect(repo.runJson(`report --merge ${shared}`).usage.by_client).toMatchObject([{ client }]);
});
