import { describe, expect, test } from "bun:test";
import { sumConversation } from "../../../src/ledger/totals.ts";
import { loadPrefixAdvisor } from "../../../src/levers/prefix/advisor.ts";
import { shortenPrefix } from "../../../src/levers/prefix/hook.ts";
import { callOf, conversation, countSaved, inputOf, item, step } from "../../support/made-up-history.ts";
import { Repo } from "../../support/repo.ts";

const advisor = await loadPrefixAdvisor();
const text = (part, name, tokens) => item("prefix", part, name, tokens);
const ITEMISED = [text("tool", "Bash", 16_990), text("tool", "Workflow", 2005), text("skill", "dataviz", 1005)];
const UNITEMISED = [text("unlogged", undefined, 20_000)];
const DEFERRABLE = ["Workflow", "ScheduleWakeup", "AskUserQuestion", "ReportFindings", "ListAgents"];

/** A first request that writes 20,000 tokens, and two that read them. */
const talk = (opening = ITEMISED, { added = [], skills, ...more } = {}) =>
  conversation([step(0, 20_000, { opening }), step(20_000, 0, { added, skills }), step(20_000, 0)], more);
const fortnight = (opening, more) => Array.from({ length: 14 }, (_, day) => talk(opening, { day, ...more }));
const withSettings = (settings) => new Repo({ "~/.claude/settings.json": JSON.stringify(settings) });
const propose = (history, repo = new Repo(), ...rest) =>
  advisor.propose(history, inputOf(repo, history[0].client, ...rest));
const simulate = (ledger, config, scenario = "expected") =>
  advisor.simulate(ledger, inputOf(new Repo(), ledger[0].client, config), scenario);
const saved = (ledger, config, scenario) => countSaved(ledger, simulate(ledger, config, scenario));
const WORKFLOW = { deferred_tools_claude: ["Workflow"] };
const summarise = (ledger) =>
  ledger.map(({ threads, ...facts }) => ({ ...facts, totals: sumConversation({ ...facts, threads }) }));

/** The short entry of each name is 5 tokens, and the lines that stand for the server are 56. */
const SKILL = item("prefix", "skill", "demo:ships", 1005);
const AGENT = item("prefix", "agent", "demo:judge", 505);
const SERVER = item("prefix", "mcp_server", "db", 456, { deferred: true });
const LISTED = [text("tool", "Bash", 16_029), text("tool", "Workflow", 2005), SKILL, AGENT, SERVER];
const LISTINGS = {
  name_only_plugin_skills_claude: ["demo:ships"],
  name_only_agents_claude: ["demo:judge"],
  deferred_servers_claude: ["db"],
};

describe("the saving", () => {
  test("is one write and two reads of what the log lists, less its name", () => {
    expect(saved([talk()], WORKFLOW)).toBe(2000 * 14);
    expect(saved([talk()], { ...WORKFLOW, name_only_skills_claude: ["dataviz"] })).toBe(3000 * 14);
  });

  test("is of the measured size where the log does not itemise, and nothing for a tool that an itemised log lacks", () => {
    const config = { deferred_tools_claude: ["ScheduleWakeup"] };
    expect(saved([talk(UNITEMISED)], config)).toBe((4668 / 3) * 14);
    expect(saved([talk(UNITEMISED)], config, "low")).toBe((4668 / 4) * 14);
    expect(saved([talk()], config)).toBe(0);
  });

  test("is only a read where the first request found the prefix in the cache", () => {
    expect(saved([conversation([step(19_000, 1000, { opening: ITEMISED })])], WORKFLOW)).toBe(2000);
  });

  test("is a loss where the tool is called, since loading it takes a request and a write", () => {
    const load = 18_000 + (2000 + 150) * 12 + 150 * 50;
    expect(saved([talk(ITEMISED, { added: callOf("Workflow") })], WORKFLOW)).toBe(2000 * 13 - load);
  });

  test.each([[ITEMISED], [UNITEMISED]])("is not counted again once the cut is in the config", (opening) => {
    const today = advisor.simulateBaseline([talk(opening)], inputOf(new Repo(), "claude", WORKFLOW));
    expect(countSaved([talk(opening)], today)).toBeGreaterThan(0);
    expect(saved(today, WORKFLOW)).toBe(0);
  });

  test("of listings is a write where only the tools were in the cache, since the listings follow them", () => {
    const ledger = [conversation([step(18_034, 1966, { opening: LISTED }), step(20_000, 0)])];
    expect(saved(ledger, LISTINGS)).toBeCloseTo((1000 + 500 + 400) * 13, -1);
    expect(saved(ledger, WORKFLOW)).toBe(2000 * 2);
  });

  test("of a skill or an agent goes on after its use, and that of a server ends with one more request", () => {
    const { deferred_servers_claude, ...names } = LISTINGS;
    const added = [item("tool_results", "Agent", "demo:judge", 0), ...callOf("mcp__db__get")];
    const ledger = [talk(LISTED, { added, skills: ["demo:ships"] })];
    expect(saved(ledger, names)).toBe(1500 * 14);
    const search = 19_600 + (400 + 150) * 12 + 150 * 50;
    expect(saved(ledger, { deferred_servers_claude })).toBeCloseTo(400 * 13 - search, -1);
  });

  test("counts a server that connects after the first request, and none whose tools are all sent", () => {
    const late = conversation([
      step(0, 20_000, { opening: ITEMISED, added: [SERVER] }),
      step(20_000, 456),
      step(20_456, 0),
    ]);
    expect(saved([late], LISTINGS)).toBeCloseTo(400 * 13, -1);
    expect(saved(simulate([late], LISTINGS), LISTINGS)).toBe(0);
    expect(saved([talk([...ITEMISED, text("mcp_server", "db", 456)])], LISTINGS)).toBe(0);
  });

  test("includes a logged compaction's request", () => {
    const asides = [step(20_000, 0, { purpose: "compaction", minute: 1 })];
    expect(saved([talk(ITEMISED, { asides })], WORKFLOW)).toBe(2000 * 15);
  });

  test("counts each request of a log that has only totals", () => {
    const asides = [step(100_000, 0, { purpose: "unitemised", requests: 5 })];
    const ledger = [conversation([], { client: "copilot-cli", asides, totalled: [text("tool", "all tools", 50_000)] })];
    expect(saved(ledger, { disabled_features_copilot: ["session_database"] })).toBe(Math.round((5 * 10_465) / 3));
  });
});

describe("a load of a deferred tool", () => {
  const LOAD = [item("tool_results", "ToolSearch", undefined, 0, { action: "load" })];
  const loads = (count, version, read, minute = 0) =>
    Array.from({ length: count }, (_, day) =>
      conversation([step(0, 20_000, { opening: ITEMISED, added: LOAD }), step(read, 20_000 - read, { minute })], {
        day,
        setup: { version },
      }),
    );
  const makeInput = (history, version, config) => ({
    ...inputOf(new Repo(), "claude", config, version),
    summaries: summarise(history),
  });
  /** What a miss adds is 18,000 tokens written in place of read. */
  const findMissedShare = (history, version, scenario = "expected") => {
    const ledger = [talk(ITEMISED, { added: callOf("Workflow") })];
    const after = advisor.simulate(ledger, makeInput(history, version, WORKFLOW), scenario);
    return (saved(ledger, WORKFLOW) - countSaved(ledger, after)) / (18_000 * 11);
  };
  const history = [...loads(9, "2.1.99", 0), ...loads(3, "2.1.99", 20_000), ...loads(9, "2.1.220", 20_000)];

  test("misses the cache as often as it did on the newest versions up to the installed one", () => {
    expect(findMissedShare(history, "2.1.358")).toBe(0);
    expect(findMissedShare(history, "2.1.358", "low")).toBe(0.1);
    expect(findMissedShare(history, "2.1.150")).toBe(0.75);
    expect(advisor.propose([], makeInput(history, "2.1.358"))[0].assumption).toContain("of 2.1.220: 0 of 9 times");
  });

  test("goes by older versions too while the newest have few", () => {
    expect(findMissedShare([...loads(6, "2.1.99", 0), ...loads(2, "2.1.220", 20_000)])).toBe(0.75);
  });

  test("is not blamed for a cache that had lapsed, and with no evidence misses only in the low case", () => {
    expect(findMissedShare(loads(9, "2.1.220", 0, 6))).toBe(0);
    expect(findMissedShare([], undefined, "low")).toBe(1);
  });
});

describe("the proposals", () => {
  const pick = ({ values }) =>
    Object.fromEntries(Object.keys(LISTINGS).flatMap((key) => (values[key] ? [[key, values[key]]] : [])));

  test("shorten unused plugin skills, agents and servers, but not the client's agents or ours", () => {
    const kept = [text("agent", "Explore", 100), text("agent", "platform-bulk-reader", 100)];
    expect(pick(propose(fortnight([...LISTED, ...kept])).at(-1))).toEqual(LISTINGS);
  });

  test("go by what all conversations used, and not by the sample", () => {
    const added = [item("tool_results", "Agent", "demo:judge", 0), ...callOf("mcp__db__get")];
    const summaries = summarise([...fortnight(LISTED), talk(LISTED, { added, skills: ["ships"] })]);
    const proposals = advisor.propose(fortnight(LISTED), { ...inputOf(new Repo(), "claude"), summaries });
    expect(pick(proposals.at(-1))).toEqual({});
  });

  test("leave out what is no longer listed, and leave the user's own commands to the setting", () => {
    const later = Array.from({ length: 30 }, (_, day) =>
      talk([...ITEMISED, text("skill", "git:push", 50)], { day: day + 14 }),
    );
    const repo = new Repo({ "~/.claude/commands/git/push.md": "Push it.\n" });
    const proposal = propose([...fortnight(LISTED), ...later], repo).at(-1);
    expect(pick(proposal)).toEqual({});
    expect(proposal.values.name_only_skills_claude).toContain("git:push");
  });

  test.each([
    ["claude_max", LISTINGS],
    ["claude_team", {}],
  ])("follow what the client lets a mod do for a login of %s", (organizationType, expected) => {
    const repo = new Repo({ "~/.claude.json": JSON.stringify({ oauthAccount: { organizationType } }) });
    expect(pick(propose(fortnight(LISTED), repo).at(-1))).toEqual(expected);
  });

  test("shorten nothing without the mod, and defer no server without tool search", () => {
    const pickWith = (settings) => pick(propose(fortnight(LISTED), withSettings(settings)).at(-1));
    expect(pickWith({ disableAllHooks: true })).toEqual({});
    expect(Object.keys(pickWith({ permissions: { deny: ["ToolSearch"] } }))).toEqual(Object.keys(LISTINGS).slice(0, 2));
  });

  test("are deferral alone at no risk, and deferral with skills by name", () => {
    const [deferral, both] = propose(fortnight());
    expect(deferral).toMatchObject({
      values: { deferred_tools_claude: DEFERRABLE },
      risk: "none",
      obstacle: undefined,
    });
    expect(both.risk).toBe("context");
    expect(both.values.name_only_skills_claude).toContain("dataviz");
    expect(both.assumption).not.toContain("older versions");
  });

  test("leave out whatever was used once", () => {
    const history = [...fortnight(), talk(ITEMISED, { added: callOf("Workflow"), skills: ["dataviz"] })];
    const { values } = propose(history).at(-1);
    expect(values.deferred_tools_claude).toEqual(DEFERRABLE.slice(1));
    expect(values.name_only_skills_claude).not.toContain("dataviz");
  });

  test("need ten conversations, over a week", () => {
    expect(propose(fortnight().slice(0, 9))).toEqual([]);
    expect(propose(fortnight(ITEMISED, { day: 0 }))).toEqual([]);
  });

  test("say which tools the history's versions may not have had", () => {
    const [{ assumption }] = propose(fortnight(ITEMISED, { setup: { version: "2.1.100" } }));
    expect(assumption).toEndWith("may not have had these to use: ScheduleWakeup, ReportFindings, ListAgents.");
  });

  test("name an own skill only if it still exists and was listed for long enough", () => {
    const skill = "---\ndescription: Does a thing\n---\nDo it.\n";
    const repo = new Repo({ "~/.claude/skills/old/SKILL.md": skill, "~/.claude/skills/new/SKILL.md": skill });
    const history = [
      ...fortnight([...ITEMISED, text("skill", "old", 50), text("skill", "deleted", 50)]),
      talk([...ITEMISED, text("skill", "new", 50)], { day: 15 }),
    ];
    const names = propose(history, repo).at(-1).values.name_only_skills_claude;
    expect(["old", "new", "deleted"].filter((name) => names.includes(name))).toEqual(["old"]);
  });

  test("leave alone what the user's settings have decided", () => {
    const repo = withSettings({ disableWorkflows: true, skillOverrides: { dataviz: "on" } });
    const { values } = propose(fortnight(), repo).at(-1);
    expect(values.deferred_tools_claude).not.toContain("Workflow");
    expect(values.name_only_skills_claude).not.toContain("dataviz");
  });

  test.each([
    [{ disableAllHooks: true }, undefined, "disableAllHooks"],
    [{ permissions: { deny: ["ToolSearch"] } }, undefined, "denies ToolSearch"],
    [{}, "2.1.280", "too old for our mod"],
  ])("defer nothing with %j on %s", (settings, version, cause) => {
    const [deferral, ...others] = propose(
      fortnight(),
      withSettings(settings).fakeClient("claude", version ?? "2.1.358"),
    );
    expect(deferral.obstacle).toContain(cause);
    expect(others.map(({ values }) => Object.keys(values))).toEqual([["name_only_skills_claude"]]);
  });

  test("switch tool search back on only with consent", () => {
    const proposals = propose(fortnight(), withSettings({ env: { ENABLE_TOOL_SEARCH: "false" } }));
    expect(proposals.filter(({ values }) => values.undone_bloat_claude)).toMatchObject([
      { needsConsent: true, values: { undone_bloat_claude: ["tool_search"], deferred_tools_claude: DEFERRABLE } },
    ]);
  });

  test("keep Codex's subagents for whoever starts one, defines one or sends reads to one", () => {
    const history = fortnight(UNITEMISED, { client: "codex" });
    const features = (ledger, repo = new Repo(), config = {}, version = "0.177.4") =>
      propose(ledger, repo.fakeClient("codex", version), config)[0].values.disabled_features_codex;
    expect(features(history)).toEqual(["subagents", "bundled_skills", "sleep_tool"]);
    expect(features(history, new Repo(), {}, "0.120.0")).toEqual(["bundled_skills", "sleep_tool"]);
    expect(features([...history, talk(UNITEMISED, { added: callOf("spawn_agent") })])).not.toContain("subagents");
    expect(features(history, new Repo({ "~/.codex/agents/mine.toml": "" }))).not.toContain("subagents");
    expect(features(history, new Repo(), { mode: "redirect" })).not.toContain("subagents");
  });

  test("are a flag on Copilot CLI", () => {
    expect(propose(fortnight(UNITEMISED, { client: "copilot-cli", added: callOf("task") }))).toMatchObject([
      { manualStep: "copilot --excluded-tools sql session_store_sql fetch_copilot_cli_documentation" },
    ]);
  });
});

describe("the findings", () => {
  const find = (ledger, repo = new Repo()) =>
    advisor
      .listFindings(ledger, inputOf(repo, "claude"))
      .map((one) => [advisor.detailFinding(one), Math.round(one.usd * 1e6)]);

  test("price the servers and the user's agents that were never used", () => {
    const listed = [text("mcp_server", "idle", 300), text("mcp_server", "my db", 300), text("agent", "mine", 100)];
    const history = fortnight([text("tool", "Bash", 19_200), ...listed, text("agent", "Plan", 100)], {
      added: callOf("mcp__my_db__get"),
    });
    expect(find(history)).toEqual([
      [
        "The MCP server idle was listed in 14 conversations and never used. To switch it off, look under /mcp",
        14 * 300 * 14,
      ],
      ["The agent mine was listed in 14 conversations and never used", 14 * 100 * 14],
    ]);
    expect(find(history.slice(0, 3))).toEqual([]);
  });

  const listCommands = (history, repo) =>
    advisor.listFindings(history, inputOf(repo, "claude")).map(({ command }) => command);

  test("give the command for a plugin only if none of it was used, listed or not", () => {
    const repo = withSettings({ enabledPlugins: { "demo@market": true, "off@market": false } });
    const history = fortnight([...ITEMISED, SKILL, AGENT, text("skill", "off:one", 50)]);
    expect(listCommands(history, repo)).toEqual(["claude plugin disable --scope user demo@market"]);
    for (const skill of ["demo:ships", "demo:hidden"])
      expect(listCommands([...history, talk(ITEMISED, { skills: [skill] })], repo)).toEqual([]);
  });

  test("call no server of Codex's unused where a script may have called it", () => {
    const repo = new Repo({ "~/.codex/config.toml": '[mcp_servers.my-db]\ncommand = "db"\n' });
    const history = fortnight([...ITEMISED, text("mcp_server", "my_db", 300)], { client: "codex" });
    const list = (ledger) => advisor.listFindings(ledger, inputOf(repo, "codex")).map(({ command }) => command);
    expect(list(history)).toEqual(["codex mcp remove my-db"]);
    expect(list([...history, talk(ITEMISED, { added: callOf("exec") })])).toEqual([]);
  });

  test("put no name that a repository made up into a command", () => {
    const repo = new Repo({ ".claude/settings.json": JSON.stringify({ enabledPlugins: { "demo@x; echo hi": true } }) });
    expect(listCommands(fortnight([...ITEMISED, SKILL], { cwd: repo.root }), repo)).toEqual([undefined]);
  });

  test.each(["\n", "\r\n"])("name an instruction file's dearest sections", (end) => {
    const body = `# Short\n${"a".repeat(16)}\n# Long\n${"b".repeat(67)}\n`.replaceAll("\n", end);
    const repo = new Repo({ "CLAUDE.md": body });
    const path = repo.path("CLAUDE.md");
    const stored = advisor.listFindings([talk([text("instructions", path, 20_000)])], inputOf(repo, "claude"));
    expect(stored).toMatchObject([{ text: `${path} adds about 20,000 tokens to every request`, path }]);
    expect(find([talk([text("tool", "Bash", 18_000), text("instructions", path, 2000)])], repo)).toEqual([
      [
        `${path} adds about 2,000 tokens to every request. Its dearest sections are "Long" (75.0%), "Short" (25.0%)`,
        28_000,
      ],
    ]);
  });

  test("price a setting that backfires", () => {
    expect(find([talk()], withSettings({ disableBundledSkills: true }))).toEqual([
      [expect.stringContaining("disableBundledSkills hides"), (18_000 / 3) * 14],
    ]);
    expect(find([talk()], withSettings({ disableBundledSkills: true, disableWorkflows: true }))).toEqual([]);
  });
});

describe("the realised saving", () => {
  const sized = (tokens, more) => conversation([step(0, tokens, { opening: [] }), step(tokens, 0)], more);
  const estimateSaving = (after) =>
    advisor.estimateSaving({ before: [talk()], after }, inputOf(new Repo(), "claude", WORKFLOW));

  test("follows the fall of the first request, as far as the cuts explain it", () => {
    expect(estimateSaving([sized(18_500)]).usd).toBeCloseTo(1500 * 13e-6, 8);
    expect(estimateSaving([sized(10_000)]).usd).toBeCloseTo(2000 * 13e-6, 8);
    expect(estimateSaving([sized(20_000)]).usd).toBe(0);
  });

  test("is nothing for a tool that is still sent, or where the lever is gone and the log cannot tell", () => {
    const smaller = conversation([step(0, 18_000, { opening: ITEMISED })]);
    expect(estimateSaving([smaller]).usd).toBe(0);
    const observed = { before: [talk()], after: [sized(18_500)], isLost: true };
    expect(advisor.estimateSaving(observed, inputOf(new Repo(), "claude", WORKFLOW)).usd).toBe(0);
  });

  test("of a listing needs its short entry in the log, so a plugin that the user removed is not ours", () => {
    const estimateListingSaving = (opening) =>
      advisor.estimateSaving(
        { before: [talk(LISTED)], after: [conversation([step(18_034, 966, { opening }), step(19_000, 0)])] },
        inputOf(new Repo(), "claude", LISTINGS),
      ).usd;
    const [head, entry] = [LISTED.slice(0, 2), { ...SKILL, tokens: 5 }];
    expect(estimateListingSaving([...head, { ...entry, characters: 12 }])).toBeCloseTo(1000 * 13e-6, 8);
    expect(estimateListingSaving([...head, { ...entry, characters: 2400 }])).toBe(0);
    expect(estimateListingSaving(head)).toBe(0);
  });

  test("is net of a load, and of the miss that the log shows after it", () => {
    const added = [item("tool_results", "ToolSearch", undefined, 0, { action: "load" })];
    const loading = (read) =>
      conversation([step(0, 18_000, { opening: [], added }), step(read, 18_000 - read, { added: callOf("Workflow") })]);
    const request = 18_000 + 150 * 12 + 150 * 50;
    expect(estimateSaving([loading(18_000)]).usd).toBeCloseTo((2000 * 12 - request) * 1e-6, 8);
    expect(estimateSaving([loading(0)]).usd).toBeCloseTo((2000 * 12 - request - 18_000 * 11) * 1e-6, 8);
  });

  test("is unknown without a like conversation from before", () => {
    expect(estimateSaving([sized(18_000, { cwd: "/elsewhere" })])).toBeUndefined();
  });
});

test("the hook leaves the holdout's conversations alone", async () => {
  const config = { ...WORKFLOW, ...LISTINGS };
  const react = (group) => shortenPrefix({ client: { platform: "claude" }, project: { config }, group });
  expect(await react(undefined)).toEqual([
    { kind: "defer_tools", tools: ["Workflow"] },
    { kind: "shorten_listings", skills: ["demo:ships"], agents: ["demo:judge"], servers: ["db"] },
  ]);
  expect(await react("holdout")).toEqual([]);
});
