import { expect, test } from "bun:test";
import { remove, setup, setupPlan } from "../support/install.ts";
import { lines, Repo } from "../support/repo.ts";

const LONG = lines(900);
const SETTINGS = ".codex/config.toml";
const checkOf = (repo) => repo.runJson("doctor").clients[0].checks.find(({ label }) => label === "instructions");

test.each([
  ["plain text", "", LONG],
  ["no final newline", "", LONG.trimEnd()],
  ["a blank first line", "", `\n${LONG}`],
  ["a byte-order mark", "\uFEFF", LONG],
  ["frontmatter", "---\na: 1\n---\n", `\n${LONG}`],
  ["a byte-order mark, frontmatter and CRLF", "\uFEFF---\r\na: 1\r\n---\r\n", LONG.replaceAll("\n", "\r\n")],
  ["few characters in many bytes", "", "語\n".repeat(9000)],
])("a long AGENTS.md with %s gets the block first, and comes back whole", (_name, head, body) => {
  for (const files of [{}, { [SETTINGS]: "" }, { [SETTINGS]: "\uFEFF[features]\r\nhooks = true" }]) {
    const repo = new Repo({ "AGENTS.md": head + body, ...files });
    const before = repo.snapshot();
    expect(setup(repo, "codex").read("AGENTS.md")).toStartWith(`${head}<!-- token-optimizer:begin`);
    expect(Bun.TOML.parse(repo.read(SETTINGS)).project_doc_max_bytes).toBe(33 * 1024);
    expect(setupPlan(repo, "codex").steps).toEqual([]);
    expect(remove(repo).snapshot()).toEqual(before);
  }
});

test("doctor notices a file that has grown past the limit, and setup mends it", () => {
  const repo = setup(new Repo({ "AGENTS.md": "Mine.\n" }), "codex").fakeClient("codex", "codex-cli 0.177.4");
  expect(checkOf(repo).status).toBe("ok");
  repo.edit("AGENTS.md", (text) => LONG + text);
  expect(checkOf(repo)).toMatchObject({ value: expect.stringContaining("does not reach the model") });
  expect(checkOf(setup(repo, "codex")).status).toBe("ok");
  repo.edit("AGENTS.md", (text) => text.replace(LONG, ""));
  expect(setup(repo, "codex").has(SETTINGS)).toBe(false);
  expect(remove(repo).read("AGENTS.md")).toBe("Mine.\n");
});

test("a limit that the user chose is followed and kept", () => {
  const roomy = setup(
    new Repo({ "AGENTS.md": LONG, "~/.codex/config.toml": "project_doc_max_bytes = 65536" }),
    "codex",
  );
  expect([roomy.read("AGENTS.md").startsWith(LONG), roomy.has(SETTINGS)]).toEqual([true, false]);

  const tight = new Repo({ "AGENTS.md": LONG, [SETTINGS]: "project_doc_max_bytes = 9000" });
  expect(tight.run("setup --client codex").out).toContain("add 1024 to project_doc_max_bytes");
  expect(tight.read(SETTINGS)).toBe("project_doc_max_bytes = 9000");
  expect(checkOf(tight)).toMatchObject({ status: "warning", value: expect.stringContaining("from your text") });
});
