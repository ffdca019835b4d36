import { describe, expect, test } from "bun:test";
import { callIn, DRIVERS, play, repoWithClients } from "../support/clients.ts";
import { setup } from "../support/install.ts";
import { program } from "../support/repo.ts";

const OUTLINE = "this is an OUTLINE";
const FILES = { "app.py": `\n\n${program(25)}`, "sub/other.py": `\n\n${program(25, "other")}` };
const [OLD, NEW] = ["def step_0(order):", "def first(order):"];
const PATCH = `*** Begin Patch\n*** Update File: app.py\n@@\n-${OLD}\n+${NEW}\n*** End Patch`;

const CLIENTS = {
  claude: {
    ranged: "Read",
    shell: (command) => ({ tool: "Bash", input: { command } }),
    edit: (file_path) => ({ tool: "Edit", input: { file_path, old_string: OLD, new_string: NEW } }),
    driver: { promptArgs: (prompt) => ["-p", prompt, "--permission-mode", "acceptEdits"] },
  },
  "copilot-cli": {
    ranged: "view",
    shell: (command) => ({ tool: "bash", input: { command, description: "Read" } }),
    edit: (path) => ({ tool: "edit", input: { path, old_str: OLD, new_str: NEW } }),
  },
  codex: {
    ranged: "exec_command",
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    edit: () => ({ tool: "apply_patch", input: PATCH }),
  },
};

const readOf = (repo, client, name) => [DRIVERS[client].readCall(repo.path(name))];

describe.each(Object.entries(CLIENTS))("%s", (client, { ranged, shell, edit, driver }) => {
  test("gets the outline and not the file; a ranged read, an edit and the repeat then work", async () => {
    const repo = repoWithClients(FILES);
    expect(repo.run(`setup --client ${client} --mode outline`).out).toContain("verified delegation and outlines");
    const read = readOf(repo, client, "app.py");
    const part = callIn(repo.runJson("explain app.py").reason, ranged);
    const script = [read, [part], [edit(repo.path("app.py"))], read, [shell("cd sub && cat other.py")]];
    const { main } = await play(repo, client, { main: script }, driver);

    const [, afterRead, afterRange, , afterRepeat, afterShell] = main.map(({ text }) => text);
    expect(afterRead).toContain(OUTLINE);
    expect(afterRead).toContain("L483-500 def step_24(order)");
    expect(afterRead).not.toContain("body of");
    expect(afterRange.match(/body of \d+/g)).toEqual(Array(17).fill("body of 0"));
    expect(repo.read("app.py")).toContain(NEW);
    expect(afterRepeat).toContain("body of 24");
    expect(afterShell).toContain("L483-500 def other_24(order)");
    expect(repo.runJson("report").decisions).toEqual({ outline: 2, outline_exhausted: 1 });
  });

  test("gets a file that it has edited at once", async () => {
    const repo = setup(repoWithClients(FILES), client, { mode: "outline" });
    const { main } = await play(
      repo,
      client,
      { main: [[edit(repo.path("app.py"))], readOf(repo, client, "app.py")] },
      driver,
    );
    expect(main[2].text).toContain("body of 24");
    expect(repo.outcomes()).toEqual(["not_worth_it edited_file"]);
  });
});

describe("Claude Code", () => {
  test("leaks nothing of a file that the user's rules deny: read directly, through a link or with cat", async () => {
    const settings = JSON.stringify({ permissions: { deny: ["Read(./app.py)"] } });
    const repo = repoWithClients({ ...FILES, ".claude/settings.json": settings }).link("link.py", "app.py");
    setup(repo, "claude", { mode: "outline" });
    const reads = ["app.py", "link.py", "sub/other.py"].map((name) => readOf(repo, "claude", name));
    const { main } = await play(repo, "claude", { main: [[CLIENTS.claude.shell("cat app.py")], ...reads] });
    expect(main.at(-1).text).not.toMatch(/step_\d|body of/);
    expect(main.at(-1).text).toContain("other_24");
  });

  test("runs Explore on the worker's model, unless the call names one", async () => {
    const repo = setup(repoWithClients(), "claude", { mode: "redirect" });
    const [{ tool, input }] = DRIVERS.claude.delegation("Explore", "Look around.");
    const { worker } = await play(repo, "claude", {
      main: [[{ tool, input }], [{ tool, input: { ...input, model: "sonnet" } }]],
    });
    expect(worker.map(({ model }) => model)).toEqual(["claude-haiku-5-5", "claude-sonnet-5-6"]);
    expect(repo.outcomes()).toEqual(["explore_routed route_explore"]);
  });
});

test("Copilot CLI with two registrations gets one outline", async () => {
  const repo = setup(setup(repoWithClients(FILES), "claude", { mode: "outline" }), "copilot-cli");
  const read = readOf(repo, "copilot-cli", "app.py");
  const { main } = await play(repo, "copilot-cli", { main: [read, read] });
  expect([main[1].text.includes("body of"), main[2].text.includes("body of")]).toEqual([false, true]);
  expect(repo.outcomes()).toEqual(["outline full_file_read", "outline_exhausted recovery_bound"]);
});

test("Codex gets true line numbers for output that it cut in the middle", async () => {
  const repo = setup(repoWithClients({ "app.py": program(200) }), "codex", { mode: "outline" });
  const { main } = await play(repo, "codex", { main: [readOf(repo, "codex", "app.py")] });
  expect(main[1].text).toContain("L3981-3998 def step_199");
});
