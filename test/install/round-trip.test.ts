import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Draft } from "../../src/changes/draft.ts";
import { isPreTool } from "../../src/changes/hook-entries.ts";
import { readHookEntries } from "../../src/changes/own-entries.ts";
import { applySteps } from "../../src/changes/plan.ts";
import { temporaryFor } from "../../src/lib/write.ts";
import { STATE_FOLDER, USER_CONFIG } from "../support/folders.ts";
import {
  CLIENTS,
  optimize,
  optimizePlan,
  remove,
  removePlan,
  setup,
  setupPlan,
  undo,
  undoPlan,
  userWide,
} from "../support/install.ts";
import { CONFIG, Repo } from "../support/repo.ts";

const HOOK_FILES = {
  claude: ".claude/settings.json",
  "copilot-cli": ".github/hooks/preToolUse.json",
  vscode: ".github/hooks/preToolUse.json",
  codex: ".codex/hooks.json",
};

const pick = fc.constantFrom;
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 4 });
const saved = (text) =>
  fc
    .tuple(pick("", "\uFEFF"), text, pick("", "\n", "\n\n"), pick("\n", "\r\n"))
    .map(([bom, body, end, eol]) => bom + (body + end).replaceAll("\n", eol));

const groups = fc.array(
  pick({ matcher: "Edit", hooks: [{ type: "command", command: "lint é" }] }, { bash: "x" }, { hooks: [] }),
  { maxLength: 2 },
);
const settings = fc.record(
  {
    version: fc.constant(1),
    hooks: fc.record(
      { PreToolUse: groups, preToolUse: groups, PostToolUse: groups, postToolUse: groups, Stop: groups },
      { requiredKeys: [] },
    ),
    other: fc.jsonValue({ maxDepth: 1 }),
  },
  { requiredKeys: [] },
);
const json = saved(
  fc.oneof(
    {
      weight: 8,
      arbitrary: fc
        .tuple(settings, pick(0, 2, 4, "\t"), pick("", " ", "\n"))
        .map(([value, indent, gap]) =>
          JSON.stringify(value, null, indent).replace(/(?<=[Uu]se": ?\[|"hooks": ?\{|^\{)(?=[\]}])/g, gap),
        ),
    },
    fc.constant(""),
  ),
);
const prose = fc.oneof(
  saved(pick("", "dist\nnode_modules", "# Rules\n\n- one", ".token-optimizer/state/")),
  fc.constant(Buffer.from("caf\xe9\n", "latin1")),
);
const files = fc.record({
  ...Object.fromEntries(Object.values(HOOK_FILES).map((name) => [name, maybe(json)])),
  ".gitignore": maybe(prose),
  "AGENTS.md": maybe(prose),
  [CONFIG]: fc.oneof(
    fc.constant(undefined),
    saved(pick("# mine", "mode: off # mine\nworker_model: sonnet", "state_dir: .cache/gate")),
  ),
  ".claude/agents/": pick(undefined, ""),
  "~/.copilot/": pick(undefined, ""),
});
const request = fc.tuple(
  pick(...CLIENTS),
  fc.record({ mode: pick(undefined, "redirect", "outline"), scope: pick(undefined, "repo", "user") }),
);

test("setup and then remove, in any order of clients, gives back every byte", () => {
  fc.assert(
    fc.property(
      files,
      fc.array(request, { minLength: 1, maxLength: 4 }),
      fc.shuffledSubarray(CLIENTS),
      (content, requests, removals) => {
        const repo = new Repo(Object.fromEntries(Object.entries(content).filter(([, text]) => text !== undefined)));
        const before = repo.snapshot();
        for (const [client, options] of requests) {
          setup(repo, client, options);
          expect(
            readHookEntries(new Draft(repo.root), HOOK_FILES[client]).filter(
              (entry) => entry.kind === "ours" && isPreTool(entry) && entry.matcher !== "apply_patch",
            ),
          ).toHaveLength(1);
          expect(setupPlan(repo, client, options).steps).toEqual([]);
        }
        for (const client of removals) remove(repo, client);
        expect(remove(repo).snapshot()).toEqual(before);
      },
    ),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 120) },
  );
});

const toml = saved(
  pick(
    "",
    "#:schema x",
    'model = "a" # mine',
    "[features]\nhooks = true\n\n[b]",
    "features.x = 1",
    'n = """\n[features]\n"""',
  ),
);
const userFiles = fc.record({
  "~/.claude/settings.json": maybe(json),
  "~/.codex/hooks.json": maybe(json),
  "~/.codex/config.toml": maybe(toml),
  "~/.codex/AGENTS.md": maybe(prose),
  [USER_CONFIG]: fc.oneof(fc.constant(undefined), saved(pick("# mine", "mode: off # mine"))),
  "~/.claude/skills/": pick(undefined, ""),
  [`${STATE_FOLDER}/../`]: pick(undefined, ""),
});
const SETTING_FILES = { claude: ".claude/settings.json", codex: ".codex/config.toml" };
const wanted = fc.array(
  fc.record({
    path: pick(["model"], ["version"], ["features", "hooks"], ["features", "b c"], ["env", "A"], ["env", "B"]),
    value: pick("a # b", 2, false, ["x"], undefined),
    replaces: fc.boolean(),
  }),
  { maxLength: 3 },
);
const settingsFor = ({ home }, client, list) =>
  SETTING_FILES[client] &&
  list.map((one) => ({ ...one, file: `${home}/${SETTING_FILES[client]}`, owner: "test", client }));

test("the same holds at user scope, with settings, and the repository is never touched", () => {
  const requests = fc.array(fc.tuple(pick(...CLIENTS), pick(undefined, "outline"), pick("off", "on"), wanted), {
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(userFiles, requests, fc.shuffledSubarray(CLIENTS), (content, list, removals) => {
      const repo = userWide(
        new Repo(Object.fromEntries(Object.entries(content).filter(([, text]) => text !== undefined))),
      );
      const before = repo.snapshot();
      for (const [client, mode, routing_mode, values] of list) {
        const once = [...new Map(values.map((one) => [`${one.path}`, one])).values()];
        const options = { mode, settings: { routing_mode }, clientSettings: settingsFor(repo, client, once) };
        const plan = setupPlan(repo, client, options);
        expect(plan.steps.filter(({ path }) => !path.startsWith(repo.home))).toEqual([]);
        applySteps(plan.steps);
        expect(setupPlan(repo, client, options).steps.map(({ path }) => path)).toEqual([]);
      }
      for (const client of removals) remove(repo, client);
      expect(remove(repo).snapshot()).toEqual(before);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 120) },
  );
});

const CHOICES = [
  ["statusline", "claude", { statusline: "on" }],
  ["statusline", "copilot-cli", { statusline: "on" }],
  ["router", "claude", { routing_mode: "on" }],
  ["router", "codex", { routing_mode: "on" }],
  ["read_gate", "claude", { mode: "outline", exempt_paths: ["a b", "*.md"] }],
  ["read_gate", "codex", { mode: "outline" }],
];

test("and for optimize, whether its levers are undone one by one, removed, or outlived by a setup", () => {
  const runs = fc.array(
    fc.tuple(fc.shuffledSubarray(CHOICES, { minLength: 1, maxLength: 3 }), pick(undefined, 10, 20)),
    {
      minLength: 1,
      maxLength: 2,
    },
  );
  const undone = fc.shuffledSubarray(["statusline", "router", "read_gate"]);
  fc.assert(
    fc.property(userFiles, runs, undone, pick("undo", "remove", "setup"), (content, list, levers, ending) => {
      const repo = userWide(
        new Repo(Object.fromEntries(Object.entries(content).filter(([, text]) => text !== undefined))),
      );
      const before = repo.snapshot();
      for (const [choices, holdout] of list) {
        optimize(repo, choices, { holdout });
        expect(optimizePlan(repo, choices, { holdout, time: new Date() }).steps.map(({ path }) => path)).toEqual([]);
      }
      if (ending === "setup") setup(repo, "claude");
      for (const lever of levers) undo(repo, [lever]);
      if (ending === "remove") remove(repo, "codex");
      expect((ending === "undo" ? undo(repo) : remove(repo)).snapshot()).toEqual(before);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40) },
  );
});

const USER_FILES = { "~/.claude/settings.json": '{ "model": "opus" }', "~/.codex/AGENTS.md": "Mine" };
const withModel = (value) => (repo) => ({
  clientSettings: settingsFor(repo, "claude", [{ path: ["model"], value, replaces: true }]),
});
const EXISTING = { ".codex/hooks.json": "{ }", "AGENTS.md": "Mine", ".gitignore": "dist\r\n" };
const SCENARIOS = {
  "a first setup": [{}, () => {}, "claude", {}],
  "a setup among the user's files": [{ ...EXISTING, [CONFIG]: "mode: off\n" }, () => {}, "codex", { mode: "audit" }],
  "a setup with agents in the home": [{}, () => {}, "copilot-cli", { scope: "user" }],
  "a change of model": [EXISTING, (repo) => setup(repo, "codex"), "codex", { model: "gpt-5.6-luna" }],
  "a user-wide setup": [{}, () => {}, "copilot-cli", {}, userWide],
  "a user-wide setup of Codex": [USER_FILES, () => {}, "codex", { mode: "outline" }, userWide],
  "a user-wide setup with a setting": [USER_FILES, () => {}, "claude", withModel("sonnet"), userWide],
  "a change of a setting": [
    USER_FILES,
    (repo) => setup(repo, "claude", withModel("sonnet")(repo)),
    "claude",
    withModel("haiku"),
    userWide,
  ],
};

const ENDED_PID = Bun.spawnSync(["/bin/sh", "-c", ":"]).pid;

/** Applies the first `count` steps, and leaves the next one's half-written file behind, as a kill would. */
function interrupt({ steps }, count, repo) {
  applySteps(steps.slice(0, count));
  const next = steps[count];
  if (next?.after) repo.write({ [`..${temporaryFor(next.path, ENDED_PID).slice(repo.folder.length)}`]: "half" });
}

const withoutFolder = (repo) => JSON.stringify(repo.snapshot(), null, 1).replaceAll(repo.folder, "");

test.each(Object.keys(SCENARIOS))("%s, killed at any write, can be run again or removed", (name) => {
  const [content, prepare, client, given, inScope = (repo) => repo] = SCENARIOS[name];
  const options = (repo) => (typeof given === "function" ? given(repo) : given);
  const start = () => {
    const repo = inScope(new Repo(content));
    const untouched = repo.snapshot();
    prepare(repo);
    return { repo, untouched, plan: setupPlan(repo, client, options(repo)) };
  };
  const whole = start();
  applySteps(whole.plan.steps);
  const last = whole.repo.scope ? "user/install.json" : "installed.sha256";
  expect(whole.plan.steps.findLast((step) => step.after).path).toEndWith(last);

  for (let count = 0; count < whole.plan.steps.length; count++) {
    const again = start();
    interrupt(again.plan, count, again.repo);
    const finished = withoutFolder(setup(again.repo, client, options(again.repo)));
    expect(finished.split("\n").sort()).toEqual(withoutFolder(whole.repo).split("\n").sort());

    const undone = start();
    interrupt(undone.plan, count, undone.repo);
    expect(remove(undone.repo).snapshot()).toEqual(undone.untouched);
  }
});

test("a remove that is killed at any step can be run again", () => {
  for (let count = 0, total = 1; count < total; count++) {
    const repo = new Repo(EXISTING);
    const before = repo.snapshot();
    const plan = removePlan(setup(setup(repo, "codex"), "claude", { scope: "user" }));
    total = plan.steps.length;
    interrupt(plan, count, repo);
    expect(remove(repo).snapshot()).toEqual(before);
  }
});

test("so can one at user scope", () => {
  for (let count = 0, total = 1; count < total; count++) {
    const repo = userWide(new Repo(USER_FILES));
    const before = repo.snapshot();
    const plan = removePlan(setup(setup(repo, "codex"), "claude", withModel("sonnet")(repo)));
    total = plan.steps.length;
    interrupt(plan, count, repo);
    expect(remove(repo).snapshot()).toEqual(before);
  }
});

const OWN_CONFIG = { ...USER_FILES, [USER_CONFIG]: "mode: off # mine\n" };
const SOME = [CHOICES[0], CHOICES[3], CHOICES[4]];
const OPTIMIZE_SCENARIOS = {
  "a first optimize": [USER_FILES, [], (repo) => optimizePlan(repo, SOME, { holdout: 10 })],
  "a change of a lever's values": [
    OWN_CONFIG,
    SOME,
    (repo) => optimizePlan(repo, [["read_gate", "claude", { mode: "redirect" }]]),
  ],
  "an undo of some levers": [OWN_CONFIG, SOME, (repo) => undoPlan(repo, ["router", "read_gate"])],
  "an undo of all": [USER_FILES, SOME, (repo) => undoPlan(repo)],
};

test.each(Object.keys(OPTIMIZE_SCENARIOS))("%s, killed at any write, can be run again or undone", (name) => {
  const [content, earlier, plan] = OPTIMIZE_SCENARIOS[name];
  const start = () => {
    const repo = userWide(new Repo(content));
    const untouched = repo.snapshot();
    return { repo: optimize(repo, earlier), untouched };
  };
  const whole = start().repo;
  const { steps } = plan(whole);
  applySteps(steps);
  for (let count = 0; count < steps.length; count++) {
    const again = start().repo;
    interrupt(plan(again), count, again);
    applySteps(plan(again).steps);
    expect(withoutFolder(again).split("\n").sort()).toEqual(withoutFolder(whole).split("\n").sort());

    const { repo, untouched } = start();
    interrupt(plan(repo), count, repo);
    expect(undo(repo).snapshot()).toEqual(untouched);
  }
});

test("a write that fails undoes those before it, and a file that changed meanwhile is not overwritten", () => {
  const repo = new Repo(EXISTING);
  const { steps } = setupPlan(repo, "codex");
  const before = repo.write({ ".codex/hooks.json": '{"description":"new"}' }).snapshot();
  expect(() => applySteps(steps)).toThrow("it changed after the plan was made. Nothing was changed.");
  expect(repo.snapshot()).toEqual(before);
});
