import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { startModel } from "../../src/clients/shared/session.ts";
import { clientFolder, DRIVERS, repoWithClients, runAsync, scratchOf } from "../support/clients.ts";
import { setup } from "../support/install.ts";

test("setup records the probe, a second run changes nothing, and neither touches the home", () => {
  const repo = repoWithClients();
  repo.run("setup --client claude --mode redirect");
  expect(repo.json(".token-optimizer/probe/fixture.json")).toMatchObject({
    probe_version: 1,
    client: "claude-code",
    client_version: "2.1.358",
    delegation_verified: true,
    worker_model_requested: "haiku",
    worker_model_resolved: "claude-haiku-5-5",
  });
  const once = repo.snapshot();
  expect(repo.run("setup --client claude --mode redirect").out).toContain("Nothing to change.");
  const script = Bun.spawnSync([repo.path(".token-optimizer/probe/run-probe.sh")], { cwd: repo.home, env: repo.env });
  expect(script.stdout.toString()).toContain("not which model the provider served");
  expect(repo.run("doctor")).toMatchObject({ code: 0, out: expect.stringMatching(/delegation verified: +yes/) });
  expect(repo.snapshot()).toEqual(once);
  expect([readdirSync(repo.home), readdirSync(repo.folder).sort()]).toEqual([[".local"], ["home", "my repo"]]);
});

const OLDER_CLAUDE = clientFolder("claude-2.1.316");

test.skipIf(!existsSync(OLDER_CLAUDE))("it finds whether the mod works, and doctor says what is lost where not", () => {
  const repo = repoWithClients();
  repo.run("setup --scope user --client claude");
  const probeWith = (env) => {
    const { ok, results } = repo.runJson("probe --scope user", { env });
    const { checks } = repo.runJson("doctor --scope user", { env }).clients[0];
    return { ok, works: results[0].mod_loaded, ...checks.find(({ label }) => label === "mod") };
  };
  expect(probeWith({})).toMatchObject({ ok: true, works: true, status: "ok", value: "works on 2.1.358" });
  expect(probeWith({ PATH: `${OLDER_CLAUDE}:${repo.env.PATH}` })).toMatchObject({
    ok: true,
    works: false,
    status: "warning",
    value: expect.stringContaining("defer tools"),
  });
});

test("it shows a variable that forces the worker onto another model", () => {
  const env = { CLAUDE_CODE_SUBAGENT_MODEL: "opus", CLAUDE_CODE_SUBAGENT_MODEL_FORCE: "1" };
  const { code, out } = setup(repoWithClients(), "claude").run("probe", { env });
  expect([code, out]).toEqual([1, expect.stringContaining("ran on claude-opus-5-6, not on the requested haiku")]);
});

// The "user's account" is a scripted model too. It serves another model than the worker asks for.
test.each([
  ["claude", "claude-opus-5-6", 1],
  ["copilot-cli", "claude-haiku-5.5", 0],
  ["codex", "gpt-6-luna", 0],
])("--live on %s uses the user's own settings, and reports the model on record", async (client, recorded, code) => {
  const repo = setup(repoWithClients(), client);
  const driver = DRIVERS[client];
  const respond = (request, ...rest) =>
    driver.respond({ ...request, body: { ...request.body, model: "claude-opus-5-6" } }, ...rest);
  const script = {
    main: driver.delegation("platform-bulk-reader", "The last line?").map((call) => [call]),
    worker: [[driver.readCall("sample.txt")], "the end"],
  };
  const model = startModel({ ...driver, respond }, script);
  const { exitCode, stdout } = await runAsync(
    repo,
    "probe --live --yes --json",
    driver.offline(scratchOf(repo), model.url).env,
  );
  model.stop();
  expect(JSON.parse(stdout).results).toMatchObject([
    { live: true, delegation_verified: true, worker_model_resolved: recorded },
  ]);
  expect(exitCode).toBe(code);
  expect(repo.run("doctor").out).toMatch(/worker model observed: .*live run/);
});
