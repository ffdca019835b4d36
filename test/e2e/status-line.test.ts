import { expect, test } from "bun:test";
import { repoWithClients } from "../support/clients.ts";
import { HAS_TMUX, openClient } from "../support/tmux.ts";

const LINE = /\$[\d.]+ · context \d+k\/367k · next ~\$[\d.]+ · warm \dm, then ~\$[\d.]+/g;

test.skipIf(!HAS_TMUX).each([
  ["Claude Code shows it once", "claude", {}, LINE, ""],
  [
    "Claude Code shows it beside the user's own",
    "claude",
    { statusLine: { type: "command", command: "echo all mine" } },
    LINE,
    "all mine",
  ],
  ["Copilot CLI shows it", "copilot-cli", {}, /context \d+k\/\d+k · next ~\$[\d.]+/g, ""],
])("%s", async (_name, id, settings, line, own) => {
  const repo = repoWithClients({ "~/.claude/settings.json": JSON.stringify(settings) });
  expect(repo.run(`setup --scope user --client ${id} --statusline on`).code).toBe(0);
  using client = await openClient(repo, id);
  await client.submit("A prompt");
  await client.see(line);
  await client.see(own);
  // A second copy would come from the mod, just after the turn.
  await Bun.sleep(500);
  expect(client.read().match(line)).toHaveLength(1);
});
