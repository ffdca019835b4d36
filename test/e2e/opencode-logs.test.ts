/** One home through three generations of the real OpenCode, with reports taken while it runs. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { opencodeDriver } from "../../src/clients/opencode/driver.ts";
import { playSession } from "../../src/clients/shared/session.ts";
import { clientFolder, runAsync, scratchOf } from "../support/clients.ts";
import { addTotals, pickTotals } from "../support/opencode.ts";
import { Repo } from "../support/repo.ts";

test("the report is what the model billed, through two upgrades, forks, subagents and the resume command", async () => {
  const repo = new Repo({ "notes.md": "Buy milk.\n" });
  let billed = { requests: 0, prompt: 0, cache_read: 0, output: 0 };
  const report = async (flags = "") => {
    const { stdout, stderr } = await runAsync(repo, `report --json${flags}`);
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  };

  async function play(version, args, delegates = false) {
    const driver = opencodeDriver.forVersion(version);
    const respond = (request, answer, id) => {
      // Only 2.x counts its titles.
      if (request.path.endsWith("/messages") && (answer !== undefined || version.startsWith("2."))) {
        const { input, cached, output } = request.usage;
        billed = addTotals(billed, { requests: 1, prompt: input, cache_read: cached, output });
      }
      return driver.respond(request, answer, id);
    };
    const read = [driver.readCall(repo.path("notes.md"))];
    const session = playSession({
      driver: { ...driver, respond, promptArgs: (prompt) => [...driver.promptArgs(prompt), ...args] },
      executable: join(clientFolder(`opencode-${version}`), "bin/opencode"),
      scratch: scratchOf(repo),
      prompt: "The task.",
      script: { main: delegates ? [read, driver.delegation("explore", "Look.")] : [read], worker: [read] },
      env: { PATH: "/usr/bin:/bin" },
    });
    while (Bun.peek.status(session) === "pending") await Promise.all([report(), Bun.sleep(500)]);
    const { exitCode, stderr, turns } = await session;
    expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
    expect(turns).toHaveLength(delegates ? 5 : 2);
    for (const flags of ["", " --no-history"]) expect(pickTotals((await report(flags)).usage.totals)).toEqual(billed);
  }

  await play("1.1.65", [], true);
  await play("1.19.5", [], true);
  await play("1.19.5", ["--continue", "--fork"]);
  const { resume_command, session_id, requests } = await report(" --conversation last");
  await play("2.2.5", resume_command.split(" ").slice(1));
  expect(await report(" --conversation last")).toMatchObject({ session_id, requests: requests + 2 });
  await play("2.2.5", ["--continue", "--fork"], true);
  await play("2.2.5", []);
  expect((await report()).conversation_count).toBe(5);
}, 600_000);
