/** Clients whose folder a variable moves, several folders at once, and folders that move afterwards. */

import { describe, expect, test } from "bun:test";
import { cpSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { applySteps } from "../../src/changes/plan.ts";
import { openUser } from "../../src/project/user.ts";
import { CONFIG_FOLDER } from "../support/folders.ts";
import { optimize, optimizePlan, undo } from "../support/install.ts";
import { Repo } from "../support/repo.ts";
import { Conversation, withLongConversations } from "../support/transcripts.ts";

const MINE = '{\r\n\t"theme": "dark"\r\n}\r\n';
const CLIENTS = [
  [
    "claude",
    "CLAUDE_CONFIG_DIR",
    [
      ["context_window", { context_window_claude: 150_000 }],
      ["model", { model_claude: "sonnet" }],
    ],
  ],
  [
    "codex",
    "CODEX_HOME",
    [
      ["context_window", { context_window_codex: 150_000 }],
      ["router", { routing_mode: "on" }],
    ],
  ],
  ["copilot-cli", "COPILOT_HOME", [["read_gate", { mode: "redirect" }]]],
];

/** The same repository and home, with more variables. */
const withEnv = (repo, env) => Object.assign(Object.create(repo), { env: { ...repo.env, ...env } });

/** Runs `use` while the home folder has another name. */
function whileRenamed(repo, use) {
  const HOME = `${repo.home}-renamed`;
  renameSync(repo.home, HOME);
  use(withEnv(repo, { HOME, PATH: `${HOME}/.local/bin` }));
  renameSync(HOME, repo.home);
}

describe.each(CLIENTS)("%s", (client, variable, levers) => {
  const choices = levers.map(([lever, values]) => [lever, client, values]);
  const start = () => {
    const repo = new Repo({ "~/work/settings.json": MINE });
    return { repo, before: repo.snapshot(), work: withEnv(repo, { [variable]: `${repo.home}/work` }) };
  };

  test(`what was applied with ${variable} is undone without it`, () => {
    const { repo, before, work } = start();
    optimize(work, choices);
    expect(repo.runJson("status").clients).toMatchObject([{ client, profile: `${repo.home}/work` }]);
    expect(repo.run("optimize --undo")).toMatchObject({ code: 0, out: expect.stringContaining("Undone") });
    expect(repo.snapshot()).toEqual(before);
  });

  test("doctor's trial of the hook leaves that folder alone", () => {
    const { repo, work } = start();
    work.run(`setup --scope user --client ${client}`);
    repo.run("disable");
    const disabled = repo.snapshot();
    repo.run("doctor");
    expect(repo.snapshot()).toEqual(disabled);
  });

  test("what was applied without it is undone with it", () => {
    const { repo, before, work } = start();
    optimize(repo, choices);
    work.run("optimize --undo");
    expect(repo.snapshot()).toEqual(before);
  });

  test.each(["--scope user", "--agents user"])("setup %s is removed without it", (flag) => {
    const { repo, before, work } = start();
    expect(work.run(`setup --client ${client} ${flag}`).code).toBe(0);
    repo.run(flag === "--scope user" ? "remove --scope user" : "remove");
    expect(repo.snapshot()).toEqual(before);
  });

  test("it works and is undone after the home folder was renamed", () => {
    const { repo, before } = start();
    optimize(repo, choices);
    const listProblems = (one) => JSON.parse(one.run("status --json").out).problems.map(({ label }) => label);
    const problems = listProblems(repo);
    whileRenamed(repo, (renamed) => {
      expect(openUser(renamed.env).config).toMatchObject(levers[0][1]);
      expect(listProblems(renamed)).toEqual(problems);
      renamed.run("optimize --undo");
      expect(repo.has("../home")).toBe(false);
    });
    expect(repo.snapshot()).toEqual(before);
  });

  test("an undo in a copy of the home folder leaves the original alone", () => {
    const { repo } = start();
    const applied = optimize(repo, choices).snapshot();
    cpSync(repo.home, `${repo.folder}/copy`, { recursive: true });
    expect(repo.run("optimize --undo", { env: { HOME: `${repo.folder}/copy` } }).out).toContain("Undone");
    expect(repo.snapshot()).toEqual(applied);
  });

  test("a folder that was moved is not called undone, and is found once the variable names it", () => {
    const { repo, before, work } = start();
    optimize(work, choices);
    renameSync(`${repo.home}/work`, `${repo.home}/job`);
    const moved = repo.snapshot();
    expect(repo.runJson("status").problems).toMatchObject([{ label: "profile" }]);
    expect(repo.run("optimize --undo")).toMatchObject({
      code: 1,
      out: expect.stringMatching(/Not undone: .*work was not found/),
    });
    expect(repo.snapshot()).toEqual(moved);
    expect(repo.run("optimize --undo", { env: { [variable]: `${repo.home}/job` } }).code).toBe(0);
    renameSync(`${repo.home}/job`, `${repo.home}/work`);
    expect(repo.snapshot()).toEqual(before);
  });

  test("a copy of the folder is undone too while the variable names it", () => {
    const { repo, before, work } = start();
    optimize(work, choices);
    cpSync(`${repo.home}/work`, `${repo.home}/copy`, { recursive: true });
    repo.run("optimize --undo", { env: { [variable]: `${repo.home}/copy` } });
    expect([...new Bun.Glob("**").scanSync({ cwd: `${repo.home}/copy`, dot: true })]).toEqual(["settings.json"]);
    expect(repo.read("../home/copy/settings.json")).toBe(MINE);
    rmSync(`${repo.home}/copy`, { recursive: true });
    expect(repo.snapshot()).toEqual(before);
  });

  test("one that was deleted is not made again, and is forgotten when it is named", () => {
    const { repo, work } = start();
    optimize(work, choices);
    rmSync(`${repo.home}/work`, { recursive: true });
    for (const command of ["optimize --yes", "disable", "enable", "setup --scope user"]) repo.run(command);
    expect(repo.run(`optimize --undo --profile ${repo.home}/work`).code).toBe(0);
    expect(["../home/work", "../home/.token-optimizer"].filter(repo.has)).toEqual([]);
  });

  test("a link to a folder is the same profile", () => {
    const { repo, work } = start();
    symlinkSync("work", `${repo.home}/link`);
    optimize(work, choices);
    expect(optimizePlan(withEnv(repo, { [variable]: `${repo.home}/link` }), choices).steps).toEqual([]);
  });
});

describe("two profiles of one client", () => {
  const start = () => {
    const repo = new Repo({ "~/.claude/settings.json": MINE, "~/work/settings.json": MINE });
    const work = withEnv(repo, { CLAUDE_CONFIG_DIR: `${repo.home}/work` });
    const before = repo.snapshot();
    optimize(repo, [
      ["context_window", "claude", { context_window_claude: 150_000 }],
      ["model", "claude", { model_claude: "sonnet" }],
    ]);
    return { repo, work, before };
  };
  const SECOND = [["context_window", "claude", { context_window_claude: 300_000 }]];
  const readValues = ({ env }) => {
    const { context_window_claude: window, model_claude: model } = openUser(env).config;
    return { window, model };
  };
  const APART = [
    { window: 150_000, model: "sonnet" },
    { window: 300_000, model: undefined },
  ];

  test("each has its own values, and can be undone alone", () => {
    const { repo, work, before } = start();
    optimize(work, SECOND);
    expect([repo, work].map(readValues)).toEqual(APART);
    expect(repo.json("../home/work/settings.json").model).toBeUndefined();
    expect(
      repo.runJson("status").problems.filter(({ label }) => label !== "client" && label !== "context window"),
    ).toEqual([]);

    repo.run(`optimize --undo --profile ${repo.home}/work`);
    expect(repo.read("../home/work/settings.json")).toBe(MINE);
    expect([repo, work].map(readValues)).toEqual([APART[0], {}]);
    expect(undo(repo).snapshot()).toEqual(before);
  });

  test("setting up the second does not give it the first one's levers", () => {
    const { repo, work } = start();
    work.run("setup --scope user --client claude");
    expect([repo, work].map(readValues)).toEqual([APART[0], {}]);
    expect(repo.json("../home/work/settings.json").model).toBeUndefined();
  });

  test("disable and enable cover both", () => {
    const { repo, work } = start();
    optimize(work, [["model", "claude", { model_claude: "haiku" }]]);
    const seen = ["disable", "enable"].map((command) => {
      repo.run(command);
      return [".claude", "work"].map((folder) => repo.json(`../home/${folder}/settings.json`).model);
    });
    expect(seen).toEqual([
      [undefined, undefined],
      ["sonnet", "haiku"],
    ]);
  });

  test("adding the second, killed at any write, can be run again or undone", () => {
    for (let count = 0, total = 1; count < total; count++) {
      for (const isRunAgain of [true, false]) {
        const { repo, work, before } = start();
        const { steps } = optimizePlan(work, SECOND);
        total = steps.length;
        applySteps(steps.slice(0, count));
        if (isRunAgain) expect([repo, optimize(work, SECOND)].map(readValues)).toEqual(APART);
        expect(undo(repo).snapshot()).toEqual(before);
      }
    }
  });

  test("an error in a profile's own config is named", () => {
    const { repo, work } = start();
    optimize(work, SECOND);
    const [name] = new Bun.Glob("profile-work-*").scanSync(repo.path(CONFIG_FOLDER));
    repo.edit(`${CONFIG_FOLDER}/${name}`, (text) => text.replace("300000", "many"));
    expect(repo.run("doctor")).toMatchObject({
      code: 1,
      out: expect.stringContaining(`${name}:4: context_window_claude`),
    });
  });
});

describe("a list in CLAUDE_CONFIG_DIR", () => {
  test.each(["$HOME/a,$HOME/b", "$HOME/a, ~/b,", "$HOME/a,$HOME/b,$HOME/a/"])("%s is set up in each folder", (list) => {
    const repo = new Repo({ "~/a/": "", "~/b/": "" });
    const before = repo.snapshot();
    repo.env.CLAUDE_CONFIG_DIR = list.replaceAll("$HOME", repo.home);
    for (const command of [
      "setup --scope user --client claude",
      "setup --client claude --agents user",
      "skills setup --user --yes",
    ])
      expect(repo.run(command).code).toBe(0);
    for (const folder of ["a", "b"]) expect(repo.json(`../home/${folder}/settings.json`).hooks).toBeDefined();
    expect(Object.keys(repo.snapshot()).filter((path) => /[,~]/.test(path))).toEqual([]);
    expect(repo.runJson("doctor --scope user").clients.map(({ name }) => name)).toEqual([
      "Claude Code in ~/a",
      "Claude Code in ~/b",
    ]);
    for (const command of ["remove", "remove --scope user"]) repo.run(command);
    rmSync(`${repo.home}/a/token-optimizer-skills.json`);
    expect(repo.snapshot()).toEqual(before);
  });

  test("each folder gets the plan that its own logs give", () => {
    const repo = new Repo({ "~/long/": "", "~/short/": "" });
    repo.env.XDG_DATA_HOME = `${repo.folder}/data`;
    renameSync(`${withLongConversations(repo).home}/.claude/projects`, `${repo.home}/long/projects`);
    for (const session of ["e", "f", "g"]) new Conversation(repo, session).idle(20).save();
    renameSync(`${repo.home}/.claude/projects`, `${repo.home}/short/projects`);
    const before = repo.snapshot();
    const name = (...folders) => ({ CLAUDE_CONFIG_DIR: folders.map((one) => `${repo.home}/${one}`).join(",") });
    const alone = repo.runJson("forecast --all-projects", { env: name("long") }).plan;

    const env = name("short", "long");
    const { plan, trials } = repo.runJson("optimize --yes", { env });
    expect(plan.saving_usd).toEqual(alone.saving_usd);
    expect(trials).toMatchObject([{ lever: "context_window", profile: `${repo.home}/long` }]);
    const readWindow = (folder) => openUser({ ...repo.env, ...name(folder) }).config.context_window_claude;
    expect(["short", "long"].map(readWindow)).toEqual([undefined, 250_000]);
    expect(repo.has("../home/short/settings.json")).toBe(false);
    expect(repo.runJson("optimize --yes", { env }).changes).toEqual([]);
    repo.run("optimize --undo");
    expect(repo.snapshot()).toEqual(before);
  });

  test("a folder that has a comma in its name is one folder", () => {
    const repo = new Repo({ "~/Doe, Jo/": "" });
    repo.run("setup --scope user --client claude", { env: { CLAUDE_CONFIG_DIR: `${repo.home}/Doe, Jo` } });
    expect(["../home/Doe, Jo/settings.json", "../home/Doe", "Jo"].filter(repo.has)).toEqual([
      "../home/Doe, Jo/settings.json",
    ]);
  });
});
