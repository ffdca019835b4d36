/** Holds the manual to the product: its links lead somewhere, and the commands and flags that it shows exist. */
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { COMMANDS } from "../src/cli/commands.ts";

const ROOT = `${import.meta.dir}/..`;
const DOCS = [...new Bun.Glob("*.md").scanSync(`${ROOT}/docs`)].map((name) => `docs/${name}`);
const PAGES = ["README.md", ...DOCS];
const FENCED = /^```.*\n([\s\S]*?)^```/gm;

/** Flags of other programs, and those of optimize.sh that only the hook reads. */
const FOREIGN_FLAGS = {
  clients: ["effort", "ephemeral", "plugin-dir", "add-dir", "session-dir", "no-session"],
  installer: ["prefix", "version", "base-url", "from", "no-path", "uninstall"],
  build: ["logs", "target", "repository", "reuse", "engineers", "sign", "folds", "aot", "offline", "quick"],
  old: ["platform", "path"],
};

const textOf = (page) => readFileSync(`${ROOT}/${page}`, "utf8");
const proseOf = (page) => textOf(page).replace(FENCED, "");
const capture = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const flagsIn = (text) => capture(text, /(?<![\w-])--([a-z][a-z-]*)/g);

function listAnchors(page) {
  return capture(proseOf(page), /^#+ (.*)/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function listLinks(page) {
  return capture(proseOf(page).replace(/`[^`\n]*`/g, ""), /(?:\]\(|src=")(?!https?:)([^)"]+)/g).map((link) => {
    const [path, anchor] = link.split("#");
    return { link, anchor, target: path ? posix.join(posix.dirname(page), path) : page };
  });
}

/** The flags of each command, by its full name. A group has those of all its commands. */
async function loadFlags(commands, flags = new Map()) {
  for (const load of Object.values(commands)) {
    const { meta, args, subCommands = {} } = await load();
    const inner = await loadFlags(subCommands);
    for (const [name, list] of inner) flags.set(name, list);
    flags.set(meta.name, ["help", ...Object.keys(args), ...[...inner.values()].flat()]);
  }
  return flags;
}
const FLAGS = await loadFlags(COMMANDS);

/** The arguments of each call: after the program's name in a shell block, and with or without it in a line of prose. */
function listCalls(page) {
  const text = textOf(page).replaceAll("\\\n", " ");
  const typed = [...capture(text, /^```sh\n([\s\S]*?)^```/gm), ...capture(text, /^\$ (.*)/gm)];
  const spans = capture(proseOf(page), /`([^`\n]+)`/g);
  return [
    ...capture([...typed, ...spans].join("\n"), /^token-optimizer +([a-z][^#|\n]*)/gm),
    ...spans.filter((span) => FLAGS.has(span.split(" ")[0]) && span.includes(" --")),
  ];
}

test("the README links every page", () => {
  const linked = listLinks("README.md").map(({ target }) => target);
  expect(DOCS.length).toBeGreaterThan(0);
  expect(DOCS.filter((page) => !linked.includes(page))).toEqual([]);
});

test.each([...PAGES, "CHANGELOG.md"])("the links and anchors in %s resolve", (page) => {
  const resolves = ({ target, anchor }) =>
    existsSync(`${ROOT}/${target}`) && (!anchor || listAnchors(target).includes(anchor));
  expect(
    listLinks(page)
      .filter((link) => !resolves(link))
      .map(({ link }) => link),
  ).toEqual([]);
});

test("every command that is shown exists, and takes the flags that it is given", () => {
  const isValid = (call) => {
    const [first, second = ""] = call.split(" ");
    const isGroup = [...FLAGS.keys()].some((name) => name.startsWith(`${first} `));
    const flags = FLAGS.get(isGroup && /^[a-z]/.test(second) ? `${first} ${second}` : first);
    return flags && flagsIn(call).every((flag) => flags.includes(flag));
  };
  const calls = PAGES.flatMap(listCalls);
  expect(calls.length).toBeGreaterThan(PAGES.length);
  expect(calls.filter((call) => !isValid(call))).toEqual([]);
});

test("every command is named", () => {
  const text = PAGES.map(textOf).join("\n");
  const isNamed = (name) => new RegExp(`(\`|token-optimizer )${name}\\b`).test(text);
  expect([...FLAGS.keys()].filter((name) => !isNamed(name))).toEqual([]);
});

test.each(PAGES)("every flag that %s names exists", (page) => {
  const known = [...FLAGS.values(), ...Object.values(FOREIGN_FLAGS)].flat();
  expect(flagsIn(proseOf(page)).filter((flag) => !known.includes(flag))).toEqual([]);
});
