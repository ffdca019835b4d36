import { expect, test } from "bun:test";
import { play, repoWithClients } from "../support/clients.ts";
import { setup } from "../support/install.ts";

const RULES = Array.from({ length: 350 }, (_, index) => `${`Rule-${index} `.padEnd(99, ".")}\n`).join("");

test("Codex gets our block from a 35 KB AGENTS.md, and every rule that it got before", async () => {
  const repo = repoWithClients({ "AGENTS.md": RULES, ".codex/config.toml": "\uFEFF[features]\r\nhooks = true\r\n" });
  const firstRequest = async () => (await play(repo, "codex", { main: [] })).main[0].text;
  const before = (await firstRequest()).match(/Rule-\d+/g);
  expect(before).toHaveLength(328);
  setup(repo, "codex");
  const after = await firstRequest();
  expect(after).toMatch(/token-optimizer:begin.*platform-bulk-reader.*token-optimizer:end/s);
  expect(after.match(/Rule-\d+/g)).toEqual(expect.arrayContaining(before));
});
