/** Holds the source to the layers in docs/architecture.md. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { posix } from "node:path";

/** A folder imports only from the rows above its own, types included. `*` is each client's or lever's own folder. */
const ROWS = [
  ["lib"],
  ["core"],
  ["config", "outline", "shell", "view", "store"],
  ["changes"],
  ["clients/shared", "ledger", "carry-over"],
  ["clients/*"],
  ["clients"],
  ["levers/*", "skills"],
  ["levers"],
  ["project"],
  ["install"],
  ["probe"],
  ["hook", "analysis", "doctor", "benchmark"],
  ["status"],
  ["cli"],
  ["."],
];

const SOURCE = `${import.meta.dir}/../src`;
const FILES = [...new Bun.Glob("**/*.ts").scanSync(SOURCE)].map((file) => file.replaceAll("\\", "/"));
const textOf = (file) => readFileSync(`${SOURCE}/${file}`, "utf8");

function folderOf(file) {
  const [top = ".", second] = file.split("/").slice(0, -1);
  return second && (top === "clients" || top === "levers") ? `${top}/${second}` : top;
}

const kindOf = (folder) => (ROWS.flat().includes(folder) ? folder : folder.replace(/\/.*/, "/*"));
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(kindOf(folder)));

const isCapability = (file) => /^(levers\/[^/]+|skills)\/capability\.ts$/.test(file);

const ALL_IMPORTS = FILES.flatMap((file) =>
  [...textOf(file).matchAll(/(?:from |import\(|import )"(\.[^"]*\.ts)"/g)]
    .map(([, path]) => posix.join(posix.dirname(file), path))
    .map((target) => ({ line: `${file} imports ${target}`, file, target, from: folderOf(file), to: folderOf(target) }))
    .filter(({ from, to }) => from !== to),
);
/** A client implements the capabilities that levers declare, in a later row. That is the one import against the order. */
const IMPORTS = ALL_IMPORTS.filter(({ from, target }) => !(kindOf(from) === "clients/*" && isCapability(target)));
/** One lever may ask another about its config, through that lever's `public.ts`. */
const isPublic = ({ from, to, target }) => kindOf(from) === "levers/*" && target === `${to}/public.ts`;
const linesOf = (imports) => [...new Set(imports.map(({ line }) => line))];

test("every folder has a row, and the imports are found", () => {
  expect(FILES.filter((file) => rowOf(folderOf(file)) < 0)).toEqual([]);
  expect(IMPORTS.length).toBeGreaterThan(FILES.length);
});

test("a folder imports only from the rows above its own", () => {
  // One client can load another's files, as Copilot CLI loads Claude Code's settings.
  const betweenClients = ({ from, to }) => kindOf(from) === "clients/*" && kindOf(to) === "clients/*";
  expect(
    linesOf(IMPORTS.filter((one) => rowOf(one.to) >= rowOf(one.from) && !betweenClients(one) && !isPublic(one))),
  ).toEqual([]);
});

test("no folders import each other in a cycle", () => {
  const leadsTo = (start, goal) => {
    const reached = new Set([start]);
    for (const folder of reached) for (const { from, to } of IMPORTS) if (from === folder) reached.add(to);
    return reached.has(goal);
  };
  expect(linesOf(IMPORTS.filter(({ from, to }) => leadsTo(to, from)))).toEqual([]);
});

test("a particular client is reached only through the table", () => {
  expect(linesOf(IMPORTS.filter(({ from, to }) => kindOf(to) === "clients/*" && !from.startsWith("clients")))).toEqual(
    [],
  );
});

test("a particular lever is reached only through the table, or by its own commands", () => {
  const composed = ({ line, from }) =>
    !["levers", "cli"].includes(from) ||
    /^cli\/(setup|doctor|probe|report|forecast|status|inspect|help|optimize|wizard)\b/.test(line);
  expect(linesOf(IMPORTS.filter((one) => kindOf(one.to) === "levers/*" && composed(one) && !isPublic(one)))).toEqual(
    [],
  );
});

test("a capability's file holds only types, so a client that imports one loads no lever", () => {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const declaring = FILES.filter(isCapability);
  expect(declaring).not.toEqual([]);
  expect(declaring.filter((file) => transpiler.transformSync(textOf(file)).trim() !== "")).toEqual([]);
});

test("a capability's file imports nothing that a client may not", () => {
  const isTooLate = ({ file, to }) => isCapability(file) && rowOf(to) >= rowOf("clients/shared");
  expect(linesOf(IMPORTS.filter(isTooLate))).toEqual([]);
});

test("installing, probing, checking and dispatching name none of the read gate's keys", () => {
  const general = /^(core|config|project|install|probe|doctor|hook|status)\/|^cli\/(setup|probe|help|optimize|wizard)/;
  const gateKey = /[cC]onfig\.mode\b|\b(worker_model|worker_agent|cost_gate|redirectObstacle)/;
  expect(FILES.filter((file) => general.test(file) && gateKey.test(textOf(file)))).toEqual([]);
});

// One such await stops the bundler from joining the hook's modules, and every hook call then loads some thirty.
test("no module awaits at its top level", () => {
  expect(FILES.filter((file) => /^((export )?(const|let) [^=]*= \(?)?await /m.test(textOf(file)))).toEqual([]);
});

// The collector counts the parsers' 32 MB as alive, and would let a report's garbage grow to twice that.
test("a report and a forecast do not import the parsers", () => {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const listStatic = (file) =>
    transpiler
      .scanImports(textOf(file).replaceAll(' with { type: "macro" }', ""))
      .filter(({ kind, path }) => kind === "import-statement" && /^\..*\.ts$/.test(path))
      .map(({ path }) => posix.join(posix.dirname(file), path));
  const ofLevers = FILES.filter((file) => /^levers\/[^/]+\/(report|advisor|note-taker|notes)\.ts$/.test(file));
  const reached = new Set(["cli/report.ts", "cli/forecast.ts", "analysis/log-thread.ts", ...ofLevers]);
  for (const file of reached) for (const target of listStatic(file)) reached.add(target);
  expect(reached).toContain("lib/json-scanner.ts");
  expect(reached).not.toContain("lib/parsers.ts");
});
