/** The whole loop on the real OpenCode: its own history, the plan, its changed requests, the savings, and the undo. */
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { opencodeDriver } from "../../src/clients/opencode/driver.ts";
import { playSession } from "../../src/clients/shared/session.ts";
import { clientFolder, runAsync, scratchOf } from "../support/clients.ts";
import { lines, Repo } from "../support/repo.ts";

const SETTINGS = [
  "{",
  '\t"$schema": "https://opencode.ai/config.json",',
  "\t// Mine.",
  '\t"provider": { "anthropic": { "options": { "timeout": 90000 } } }, // For a slow line.',
  "}",
  "",
].join("\r\n");
const OPUS = "anthropic/claude-opus-5-5";
const TIMEOUT = 600_000;

function start(version) {
  const files = Array.from({ length: 60 }, (_, index) => [`${index}.md`, lines(200, 100)]);
  const repo = new Repo({ "~/.config/opencode/opencode.jsonc": SETTINGS, ...Object.fromEntries(files) });
  const executable = join(clientFolder(`opencode-${version}`), "bin/opencode");
  symlinkSync(executable, join(repo.bin, "opencode"));
  repo.env.PATH += ":/usr/bin:/bin";
  const driver = opencodeDriver.forVersion(version);
  const folder = join(repo.home, ".config/opencode");

  /** Plays a conversation whose main context grows by `growth` tokens with each read. */
  async function play({ reads = 1, growth = 0, first = [], pointed = driver } = {}) {
    const others = [];
    let size = 10_000;
    const meter = (request) => {
      if (JSON.stringify(request.body.messages.at(-1)).includes("<template>")) size = 10_000 - growth;
      const cached = size;
      size += growth;
      return { input: Math.max(size, cached) + 100, cached: Math.max(0, cached), output: 40 };
    };
    const respond = (request, answer, id) => {
      if (answer === undefined) others.push(request);
      return driver.respond(request, answer, id);
    };
    const calls = Array.from({ length: reads }, (_, index) => [driver.readCall(repo.path(`${index}.md`))]);
    const { turns, exitCode, stderr } = await playSession({
      driver: {
        ...pointed,
        respond,
        offline: (...place) => ({ ...pointed.offline(...place), args: ["--model", OPUS] }),
      },
      executable,
      scratch: scratchOf(repo),
      prompt: "The task.",
      script: { main: [...first, ...calls], worker: [], meter },
      env: { PATH: "/usr/bin:/bin" },
    });
    expect({ exitCode, stderr }).toMatchObject({ exitCode: 0 });
    return { worker: [], ...Object.groupBy(turns, ({ thread }) => thread), others };
  }
  const run = async (args) => {
    const { exitCode, stdout, stderr } = await runAsync(repo, `${args} --json`, {}, TIMEOUT / 1000);
    expect({ exitCode, stdout, stderr }).toMatchObject({ exitCode: 0 });
    return JSON.parse(stdout);
  };
  const readSettings = () =>
    Object.fromEntries(
      readdirSync(folder)
        .filter((name) => /^(opencode|config)\.json/.test(name))
        .map((name) => [name, readFileSync(join(folder, name), "utf8")]),
    );
  return { driver, play, run, readSettings };
}

const listMarkers = ({ text }) => text.match(/"cache_control":\{[^}]*\}/g);
const has = (version) => existsSync(clientFolder(`opencode-${version}`));

for (const version of ["1.19.5", "2.2.5"]) {
  test.skipIf(!has(version))(
    `OpenCode ${version} gets every lever that it has, saves, and is put back`,
    async () => {
      const { driver, play, run, readSettings } = start(version);
      const delegation = [driver.delegation("explore", "Say done.")];
      const long = { reads: 60, growth: 10_000 };
      await play({ ...long, first: delegation });
      const before = await play(long);
      expect(before.main).toHaveLength(61);
      expect(before.others).toHaveLength(1);

      const { levers } = await run("forecast");
      expect(levers.find(({ id }) => id === "context_window")).toMatchObject({ verdict: "pays" });
      const named = `cache_ttl,side_requests,subagent_model${version.startsWith("2") ? ",keep_warm" : ""}`;
      const { trials } = await run(`optimize --yes --with ${named} --set disabled_features_opencode=[web_fetch]`);
      expect(Object.fromEntries(trials.map(({ lever, result }) => [lever, result]))).toEqual(
        Object.fromEntries([...named.split(","), "context_window", "prefix"].map((lever) => [lever, "confirmed"])),
      );

      const after = await play({ ...long, first: delegation });
      expect(after.main.filter(({ text }) => text.includes("<template>")).length).toBeGreaterThan(0);
      expect(listMarkers(after.main[2]).length).toBeLessThanOrEqual(4);
      for (const marker of listMarkers(after.main[2])) expect(marker).toContain('"ttl":"1h"');
      expect(JSON.parse(after.main[0].text).tools.map(({ name }) => name)).not.toContain("webfetch");
      expect(after.worker.map(({ model }) => model)).toEqual(["claude-sonnet-5-5"]);
      expect(after.others).toEqual([]);

      const status = await run("status");
      expect(status).toMatchObject({ state: "on", problems: [] });
      const realised = Object.fromEntries(status.applied.map((row) => [row.lever, row.realised_saving_usd]));
      expect(realised.context_window).toBeGreaterThan(0);
      // No pause was long enough for the hour to make up for its dearer writes.
      expect(realised.cache_ttl).toBeLessThan(0);

      await run("optimize --undo --yes");
      expect(readSettings()).toEqual({ "opencode.jsonc": SETTINGS });
    },
    TIMEOUT,
  );
}
