/** The router in the real clients. Task names are made at run time, so this model copies them from what it is sent. */
import { describe, expect, test } from "bun:test";
import { DRIVERS, play, repoWithClients } from "../support/clients.ts";
import { LONG, namesIn, step, verdict } from "../support/routing.ts";

const MESSAGE = "Look at the zebrafish importer.";
const PLAN = verdict("implementation", [step("survey"), step("build", "implementer", "implementation")]);

const CLIENTS = {
  claude: {
    start: (prompt) => ["-p", prompt],
    resume: (prompt) => ["-p", "--continue", prompt],
    spawn: (description) => ({ tool: "Agent", input: { description, prompt: MESSAGE, run_in_background: false } }),
    fail: { tool: "Bash", input: { command: "ls missing" } },
    waits: [],
    pairOf: ({ model, output_config }) => `${model}/${output_config.effort}`,
    tiers: ["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"],
    top: "Opus",
  },
  codex: {
    start: (prompt) => ["exec", prompt],
    resume: (prompt) => ["exec", "resume", "--last", prompt],
    spawn: (task_name) => ({ tool: "spawn_agent", input: { task_name, message: MESSAGE } }),
    fail: { tool: "exec_command", input: { cmd: "ls missing" } },
    waits: [[{ tool: "wait_agent", input: { timeout_ms: 10_000 } }]],
    pairOf: ({ model, reasoning }) => `${model}/${reasoning.effort}`,
    tiers: ["gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol"],
    top: "Sol",
  },
};

/** In a script, NAME0 stands for the first task name that the model has been told. */
async function converse(repo, client, args, main = []) {
  const driver = DRIVERS[client];
  const questions = [];
  const isQuestion = ({ body }) => JSON.stringify(body).includes("You classify one request");
  const turns = await play(
    repo,
    client,
    { main },
    {
      // The options must come before Codex's `resume`.
      promptArgs: () => args,
      offline(scratch, url) {
        const { env, args: options } = driver.offline(scratch, url);
        args.splice(1, 0, ...options);
        return { env: { ...env, PATH: repo.env.PATH }, args: [] };
      },
      threadOf: (request, opening) => (isQuestion(request) ? undefined : driver.threadOf(request, opening)),
      respond(request, answer, id) {
        if (isQuestion(request)) questions.push(request.body);
        const names = namesIn(JSON.stringify(request.body));
        const filled = answer && JSON.parse(JSON.stringify(answer).replace(/NAME(\d)/g, (_, index) => names[index]));
        return driver.respond(request, isQuestion(request) ? JSON.stringify(PLAN) : filled, id);
      },
    },
  );
  return { ...turns, questions };
}

function routed(client, files) {
  const repo = repoWithClients(files);
  expect(repo.run(`setup --client ${client} --routing on`).out).toContain("Routing is on, with");
  return repo;
}

describe.each(Object.entries(CLIENTS))("%s", (client, { start, resume, spawn, fail, waits, pairOf, tiers, top }) => {
  const pairsOf = (turns) => turns.map(({ text }) => pairOf(JSON.parse(text)));

  test("a plan's children get their models, from one classifier call with no tools", async () => {
    const repo = routed(client, { "CLAUDE.md": "repository-notes", "AGENTS.md": "repository-notes" });
    const script = [[spawn("NAME0")], ...waits, [spawn("NAME1")], ...waits];
    const { worker, questions } = await converse(repo, client, start(`${LONG} zebrafish`), script);
    expect(pairsOf(worker)).toEqual([`${tiers[0]}/low`, `${tiers[1]}/medium`]);
    expect(worker[0].text).toContain(MESSAGE);
    expect(worker[0].text).not.toContain("supplier sheets");

    expect(questions.map(pairOf)).toEqual([`${tiers[0]}/low`]);
    const [question] = questions;
    expect([question, ...(question.input ?? [])].flatMap(({ tools = [] }) => tools)).toEqual([]);
    expect(JSON.stringify(question)).not.toContain("repository-notes");
    const { routing, usage } = repo.runJson("report");
    expect(routing).toMatchObject({
      routes: { standard: 1 },
      children: { routed: 2 },
      classifier: { calls: 1, fallbacks: 0 },
    });
    expect(usage.by_actor[0]).toMatchObject({ actor: "classifier", requests: 1, output_tokens: 40 });

    const holders = (text) => Object.entries(repo.snapshot()).filter(([, content]) => content.includes(text));
    expect(holders("zebrafish").filter(([path]) => !path.startsWith(`/home/.${client}/`))).toEqual([]);
    expect(holders("rules_guess")).toEqual([]);
  });

  test("an asked-for agent runs as asked, and its name is stale in the next turn", async () => {
    const repo = routed(client);
    const first = await converse(repo, client, start(`Spawn a ${top}/xhigh agent`), [[spawn("NAME0")], ...waits]);
    expect(pairsOf(first.worker)).toEqual([`${tiers[2]}/xhigh`]);
    const second = await converse(repo, client, resume("Add a flag"), [[spawn("NAME0")]]);
    expect(second.worker).toEqual([]);
    expect(second.main[1].text).toContain("is not an assignment of this turn");
  });

  test("a follow-up keeps its route and adds no advice, until failing commands raise it", async () => {
    const repo = routed(client);
    const adviceIn = ({ main }) => main[0].text.match(/token-optimizer routing: Route [^,]*/g);
    await converse(repo, client, start("Why is the build so slow?"));
    const second = await converse(repo, client, resume("go with B"), Array(3).fill([fail]));
    expect(adviceIn(second)).toEqual(["token-optimizer routing: Route deep (analysis)"]);
    expect(adviceIn(await converse(repo, client, resume("try again"))).at(-1)).toContain("recurring_failure");
  });

  test("a pin outlasts the run, until it is cleared or the thread is a new one", async () => {
    const repo = routed(client);
    const lastAdvice = async (args) => {
      const { main, questions } = await converse(repo, client, args);
      expect(questions).toEqual([]);
      return main[0].text.match(/token-optimizer routing: [^"]*/g).at(-1);
    };
    expect(await lastAdvice(start(`Keep using ${top}/max for this thread.`))).toContain("/model");
    expect(await lastAdvice(resume(LONG))).toMatch(/pinned to \S+\/max.*last seen on/);
    expect(await lastAdvice(resume("Clear the model pin. Fix the typo."))).toContain("Route economy");
    expect(await lastAdvice(resume(`Use only ${top}/low`))).toContain("pinned");
    expect(await lastAdvice(start("Add a flag"))).toContain("Route standard");
  });
});

test("on Codex's older spawn tool, the name opens the message", async () => {
  const repo = routed("codex");
  const script = [
    [{ tool: "multi_agent_v1__spawn_agent", input: { message: "NAME0 Look around.", fork_context: true } }],
    [{ tool: "exec_command", input: { cmd: "sleep 2" } }],
  ];
  const { worker } = await converse(repo, "codex", ["exec", "--model", "gpt-5.6-luna", "spawn terra agent"], script);
  expect(CLIENTS.codex.pairOf(JSON.parse(worker[0].text))).toBe("gpt-6.1-terra/medium");
  expect(worker[0].text).not.toContain("spawn terra agent");
});

test("on Codex, a compaction in mid-turn brings the assignments back", async () => {
  const repo = routed("codex");
  const args = ["exec", "--config", "model_auto_compact_token_limit=1000", "spawn sol agent"];
  const { main } = await converse(repo, "codex", args, [
    [{ tool: "exec_command", input: { cmd: "true" } }],
    "A summary.",
  ]);
  const [before, after] = [main[0].text, main.at(-1).text];
  expect(after).toContain("A summary.");
  expect(namesIn(after)).toEqual(namesIn(before));
  expect(namesIn(after)).toHaveLength(1);
});

test("on Claude Code, advice that a compaction dropped is given again", async () => {
  const repo = routed("claude");
  await converse(repo, "claude", ["-p", "Add a flag"]);
  await converse(repo, "claude", ["-p", "--continue", "/compact"], ["<summary>A summary.</summary>"]);
  const { main } = await converse(repo, "claude", ["-p", "--continue", "Add a settings page"]);
  expect(main[0].text.match(/A summary|Route standard/g)).toEqual(["A summary", "Route standard"]);
});

test("on Claude Code, a pin is said again after a compaction", async () => {
  const repo = routed("claude");
  await converse(repo, "claude", ["-p", "Use only Opus/max"]);
  await converse(repo, "claude", ["-p", "--continue", "/compact"], ["<summary>A summary.</summary>"]);
  const { main } = await converse(repo, "claude", ["-p", "--continue", "thanks"]);
  expect(main[0].text).toMatch(/A summary.*pinned to opus\/max/s);
});
