import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";

export interface Expected {
  path: string;
  name: string;
  start: number;
  end: number;
  /** 0 for a top-level definition, also inside a namespace; 1 for a member of one. */
  depth: number;
}

interface Reference {
  glob: string;
  read(paths: string[]): Promise<Expected[]>;
}

interface Tag {
  path: string;
  name: string;
  line: number;
  end?: number;
  scopeKind?: string;
}

const HERE = join(import.meta.dir, "references");

/** Independent parsers. The programs in references/ print path, name, start, end and depth, separated by tabs. */
export const REFERENCES: Record<string, Reference> = {
  typescript: program("**/*.ts", "node", join(HERE, "typescript.cjs")),
  tsx: program("**/*.tsx", "node", join(HERE, "typescript.cjs")),
  javascript: program("**/*.{js,mjs,cjs}", "node", join(HERE, "typescript.cjs")),
  python: program("**/*.py", "python3", join(HERE, "python.py")),
  go: program("**/*.go", "go", "run", join(HERE, "go.go"), "--"),
  java: program("**/*.java", "java", join(HERE, "Java.java")),
  csharp: program(
    "**/*.cs",
    "dotnet",
    "run",
    "--project",
    HERE,
    "--artifacts-path",
    join(tmpdir(), "outline-check"),
    "--",
  ),
  ruby: program("**/*.rb", "ruby", "-W0", join(HERE, "ruby.rb")),
  php: program("**/*.php", "php", join(HERE, "php.php")),
  terraform: program("**/*.tf", "go", "run", join(HERE, "hcl.go"), "--"),
  kotlin: program("**/*.kt", "java", join(HERE, "Kotlin.java")),
  rst: program("**/*.rst", "python3", join(HERE, "rst.py")),
  xml: program("**/*.{xml,xsd,xsl}", "python3", join(HERE, "elements.py")),
  ...Object.fromEntries(
    ["scala", "swift", "dart", "vue", "svelte", "html", "css", "sql", "toml", "proto"].map((ending) => [
      ending,
      program(`**/*.${ending}`, "node", join(HERE, "packages.cjs")),
    ]),
  ),
  rust: { glob: "**/*.rs", read: (paths) => each(paths, rustc) },
  shell: { glob: "**/*.{sh,bash}", read: (paths) => each(paths, shfmt) },
  c: { glob: "**/*.{c,h}", read: (paths) => ctags(paths, "C") },
  cpp: { glob: "**/*.{cc,cpp,hpp,h,tcc}", read: (paths) => ctags(paths, "C++") },
};

function program(glob: string, ...command: string[]): Reference {
  const read = async (paths: string[]): Promise<Expected[]> =>
    linesOf(await $`${command} ${paths}`.text()).map((line) => {
      const [path = "", name = "", start, end, depth] = line.split("\t");
      return { path, name, start: Number(start), end: Number(end), depth: Number(depth) };
    });
  return { glob, read };
}

async function each(paths: string[], read: (path: string) => Promise<Expected[]>): Promise<Expected[]> {
  const found: Expected[] = [];
  for (const path of paths) found.push(...(await read(path)));
  return found;
}

/** Reads the top-level items from the syntax tree that a nightly compiler prints. */
async function rustc(path: string): Promise<Expected[]> {
  const tree = await $`rustc +nightly --edition 2021 -Z unpretty=ast-tree - < ${Bun.file(path)}`.nothrow().text();
  return tree.split(/^ {8}Item \{$/m).flatMap((item) => {
    const [, start, end] = /^ {12}span: <anon>:(\d+):\d+: (\d+)/m.exec(item) ?? [];
    const isDefinition = /^ {12}kind: (?:Fn|Struct|Enum|Union|Trait|TyAlias|Const|Static|Mod|MacroDef)\(/m.test(item);
    const name = /^(?: {12}ident: | {16}| {20}ident: )(\w+)#0,/m.exec(item)?.[1];
    return isDefinition && name ? { path, name, start: Number(start), end: Number(end), depth: 0 } : [];
  });
}

async function shfmt(path: string): Promise<Expected[]> {
  const found: Expected[] = [];
  const tree = await $`shfmt -ln bash --to-json < ${Bun.file(path)}`.nothrow().text();
  for (const { Cmd: command } of JSON.parse(tree || "{}").Stmts ?? []) {
    if (command?.Type !== "FuncDecl") continue;
    found.push({ path, name: command.Name.Value, start: command.Pos.Line, end: command.End.Line, depth: 0 });
  }
  return found;
}

async function ctags(paths: string[], language: string): Promise<Expected[]> {
  const kinds = language === "C" ? "fsgut" : "fsgutc";
  const options = [`--language-force=${language}`, `--kinds-${language}=${kinds}`, "--extras=-{anonymous}"];
  const output = await $`ctags ${options} --fields=+ne --output-format=json --sort=no -f - ${paths}`.text();
  return linesOf(output).flatMap((json) => {
    const { path, name, line, end = line, scopeKind = "namespace" }: Tag = JSON.parse(json);
    return scopeKind === "function" ? [] : { path, name, start: line, end, depth: Number(scopeKind !== "namespace") };
  });
}

function linesOf(text: string): string[] {
  return text.split("\n").filter(Boolean);
}
