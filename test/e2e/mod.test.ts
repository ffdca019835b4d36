import { expect, test } from "bun:test";
import { play, repoWithClients } from "../support/clients.ts";
import { CAN_MANAGE, manageClient } from "../support/managed.ts";
import { installMod, MOD_TEXT, replaceBinary, scriptBinary } from "../support/mod.ts";
import { INSTALLED_GLOBALLY } from "../support/repo.ts";
import { openSdkClient } from "../support/sdk.ts";
import { HAS_TMUX, openClient, waitFor } from "../support/tmux.ts";

const bodies = (turns) => turns.map(({ text }) => JSON.parse(text));
const listsWorkflow = (body) => body.tools.some(({ name, defer_loading }) => name === "Workflow" && !defer_loading);
const lifetimeOf = (body) => body.system.at(-1).cache_control.ttl ?? "5m";
const routeOf = (body) => `${body.model} ${body.output_config.effort}`;
const read = (path) => [{ tool: "Read", input: { file_path: path } }];

test("variables and deferred tools hold from the first request, and a deferred tool can be loaded", async () => {
  const repo = installMod(repoWithClients());
  const events = scriptBinary(repo, () => [
    { kind: "set_variables", values: { CLAUDE_CODE_PROMPT_CACHE_TTL: "1h", ANTHROPIC_MODEL: "haiku" } },
    { kind: "defer_tools", tools: ["Workflow"] },
  ]);
  const { main } = await play(repo, "claude", {
    main: [[{ tool: "ToolSearch", input: { query: "select:Workflow" } }]],
  });
  const [first] = bodies(main);
  expect([lifetimeOf(first), listsWorkflow(first), first.model]).toEqual(["1h", false, "claude-opus-5-6"]);
  expect(main[1].text).toContain('"tool_name":"Workflow"');
  expect(events()).toMatchObject([{ cwd: repo.root, facts: { kind: "open", interactive: false } }]);
});

test("a turn is steered, and again after a failure; a subagent is not", async () => {
  const repo = installMod(repoWithClients());
  const events = scriptBinary(repo, ({ kind, failures }) => {
    if (kind === "open") return [{ kind: "follow", events: ["request"] }];
    return [
      failures.length > 0
        ? { kind: "steer", model: "claude-sonnet-4-6", effort: "high" }
        : { kind: "steer", model: "claude-sonnet-5-6", effort: "low" },
    ];
  });
  const delegation = {
    subagent_type: "general-purpose",
    description: "Look",
    prompt: "Look.",
    run_in_background: false,
  };
  const { main, worker } = await play(repo, "claude", {
    main: [[{ tool: "Agent", input: delegation }], read(repo.path("missing.txt"))],
    worker: [read(repo.path("absent.txt"))],
  });
  expect(bodies(main).map(routeOf)).toEqual([
    "claude-sonnet-5-6 low",
    "claude-sonnet-5-6 low",
    "claude-sonnet-4-6 high",
  ]);
  expect(bodies(worker).map(routeOf)).toEqual(["claude-opus-5-6 medium", "claude-opus-5-6 medium"]);
  expect(events().slice(1)).toMatchObject([
    {
      prompt_id: expect.any(String),
      facts: { prompt: "The parent's task.", index: 0, effort: "medium", chosen: { model: false, effort: false } },
    },
    { facts: { index: 2, failures: [{ tool: "Read", error: expect.stringContaining("does not exist") }] } },
  ]);
});

test.skipIf(!CAN_MANAGE)("on a managed machine, a nudge that cannot be sent does not end the turn", async () => {
  const repo = installMod(repoWithClients());
  const events = scriptBinary(repo, ({ kind, index }) => {
    if (kind === "open") return [{ kind: "follow", events: ["request"] }];
    return index > 0 ? [{ kind: "steer", effort: "high", nudge: "Go on." }] : [];
  });
  const { main } = await play(repo, "claude", { main: [read(repo.path("missing.txt"))] }, {}, manageClient(repo));
  expect(main).toHaveLength(2);
  expect(events().at(-1).facts).toMatchObject({ cannotNudge: true, failures: [{ tool: "Read" }] });
});

test("variables are chosen again for another model, whether the user or a lever picks it", async () => {
  const repo = installMod(repoWithClients());
  scriptBinary(repo, ({ kind, prompt, requestModel, state }) => {
    if (kind === "request") return prompt === "Route" ? [{ kind: "steer", model: "haiku" }] : [];
    const values = (requestModel ?? state.model).includes("opus") ? { CLAUDE_CODE_PROMPT_CACHE_TTL: "1h" } : {};
    return [
      { kind: "follow", events: ["request"] },
      { kind: "set_variables", values },
    ];
  });
  await using client = openSdkClient(repo, "sdk-ts");
  for (const prompt of ["First", "Route", "Back"]) await client.ask(prompt);
  for (const model of ["sonnet", "opus"]) {
    await client.setModel(model);
    await client.ask("Next");
  }
  expect(bodies(client.turns).map((body) => `${body.model} ${lifetimeOf(body)}`)).toEqual([
    "claude-opus-5-6 1h",
    "claude-haiku-5-5 5m",
    "claude-opus-5-6 1h",
    "claude-sonnet-5-6 5m",
    "claude-opus-5-6 1h",
  ]);
});

const DEFER = `echo '{"effects":[{"kind":"defer_tools","tools":["Workflow"]}]}'`;

test.skipIf(INSTALLED_GLOBALLY).each([
  ["a missing binary", {}],
  ["a binary that never answers", { binary: `sleep 20; ${DEFER}` }],
  ["a crashing binary", { binary: `${DEFER}; kill -SEGV $$` }],
  ["a binary that prints nonsense", { binary: `echo '{"effects":7}'` }],
  ["a mod that crashes as it loads", { binary: DEFER, mod: `${MOD_TEXT}\nnull.x;` }],
  [
    "a mod that crashes in its hooks",
    { binary: DEFER, mod: MOD_TEXT.replace("const id = await", "const id = null.x + await") },
  ],
  ["disableAllHooks", { binary: DEFER, settings: { disableAllHooks: true } }],
])("%s changes nothing and blocks nothing", async (_name, { binary, mod, settings = {} }) => {
  const repo = installMod(repoWithClients({ "~/.claude/settings.json": JSON.stringify(settings) }), mod);
  replaceBinary(repo, binary && `#!/bin/sh\n${binary}\n`);
  const { main } = await play(repo, "claude", { main: [read(repo.path("missing.txt"))] });
  expect(bodies(main).map(listsWorkflow)).toEqual([true, true]);
});

test.skipIf(!HAS_TMUX)(
  "on the screen: a ping that the conversation never sees, the user's choice, and /clear",
  async () => {
    const repo = installMod(repoWithClients());
    const payloads = scriptBinary(repo, ({ kind, after, pings }, earlier) => {
      const follow = { kind: "follow", events: ["request", "idle"] };
      if (earlier.length === 0) {
        return [
          follow,
          {
            kind: "set_variables",
            values: { CLAUDE_CODE_PROMPT_CACHE_TTL: "1h", CLAUDE_CODE_AUTO_COMPACT_WINDOW: "200000" },
          },
          { kind: "defer_tools", tools: ["Workflow"] },
        ];
      }
      if (kind === "open") return [follow];
      if (kind === "request") return [{ kind: "tell", toUser: "A note for the user" }];
      const isFirstPause = earlier.filter((one) => one.kind === "request").length === 1;
      const row = { kind: "show_row", text: `after ${after}, ${pings} sent` };
      return isFirstPause ? [row, { kind: "ping" }, ...(pings ? [] : [{ kind: "wake", at: 0 }])] : [row];
    });
    const facts = (kind) => payloads().flatMap(({ facts }) => (facts.kind === kind ? facts : []));
    using client = await openClient(repo, "claude");
    await client.submit("First prompt");
    await client.see("after ping, 1 sent");
    const [turn, wake, ping] = facts("idle");
    expect(turn).toMatchObject({ interactive: true, state: { compactsAt: 167_000, cache: { lifetime: "1h" } } });
    expect([wake.after, ping.ping.answered, ping.ping.tokens.cacheRead > 0]).toEqual(["wake", true, true]);
    expect(ping.state.cache.expiresAt).toBeGreaterThan(turn.state.cache.expiresAt);
    expect(client.read()).toContain("A note for the user");

    await client.submit("/effort high");
    await client.see(/effort.* to high/i);
    await client.submit("Second prompt");
    await waitFor(() => facts("idle").length === 4, client.read);
    await client.submit("/clear");
    await waitFor(() => !client.read().includes("Second prompt"), client.read);
    await client.submit("Third prompt");
    await waitFor(() => facts("idle").length === 5, client.read);

    expect(facts("request").map(({ chosen }) => chosen.effort)).toEqual([false, true, true]);
    const sent = client.turns.map(({ text }) => [/keeps the cache warm/.test(text), /A note for/.test(text)]);
    expect(sent).toEqual([
      [false, false],
      [true, false],
      [false, false],
      [false, false],
    ]);
    const sides = bodies(client.turns).map((body) => `${lifetimeOf(body)} ${listsWorkflow(body)}`);
    expect(sides).toEqual(["1h false", "1h false", "1h false", "5m true"]);
    expect(facts("idle").at(-1).state.compactsAt).toBe(367_000);
    expect(new Set(payloads().map(({ session_id }) => session_id)).size).toBe(2);
  },
);
