import type { Grammar } from "./code/grammar.ts";
import type { KeywordLanguage } from "./code/keywords.ts";
import type { OutlineSource, Structure } from "./source.ts";

export interface Format {
  name: string;
  read(source: OutlineSource): Promise<Structure>;
}

type Reader = Format["read"];

/** Each format's file name endings and its reader, which is loaded only when a file needs it. */
const FORMATS = {
  typescript: [
    "ts mts cts",
    defineGrammarFormat(async () => (await import("./code/languages/javascript.ts")).typescript),
  ],
  tsx: ["tsx", defineGrammarFormat(async () => (await import("./code/languages/javascript.ts")).tsx)],
  javascript: [
    "js mjs cjs jsx",
    defineGrammarFormat(async () => (await import("./code/languages/javascript.ts")).javascript),
  ],
  python: [
    "py pyi pyw bzl sconstruct",
    defineGrammarFormat(async () => (await import("./code/languages/python.ts")).python),
  ],
  go: ["go", defineGrammarFormat(async () => (await import("./code/languages/go.ts")).go)],
  rust: ["rs", defineGrammarFormat(async () => (await import("./code/languages/rust.ts")).rust)],
  java: ["java", defineGrammarFormat(async () => (await import("./code/languages/java.ts")).java)],
  csharp: ["cs csx", defineGrammarFormat(async () => (await import("./code/languages/csharp.ts")).csharp)],
  c: ["c h", defineGrammarFormat(async () => (await import("./code/languages/cpp.ts")).cpp)],
  cpp: [
    "cc cpp cxx c++ hh hpp hxx h++ inl ipp tcc tpp cu cuh ino",
    defineGrammarFormat(async () => (await import("./code/languages/cpp.ts")).cpp),
  ],
  ruby: [
    "rb rake gemspec ru rakefile gemfile vagrantfile podfile fastfile",
    defineGrammarFormat(async () => (await import("./code/languages/ruby.ts")).ruby),
  ],
  php: ["php phtml", defineGrammarFormat(async () => (await import("./code/languages/php.ts")).php)],
  shell: [
    "sh bash zsh ksh bashrc bash_profile bash_aliases zshrc zprofile profile pkgbuild",
    defineGrammarFormat(async () => (await import("./code/languages/shell.ts")).shell),
  ],
  terraform: [
    "tf tfvars tofu hcl nomad",
    defineGrammarFormat(async () => (await import("./code/languages/hcl.ts")).hcl),
  ],
  kotlin: ["kt kts", defineGrammarFormat(async () => (await import("./code/languages/kotlin.ts")).kotlin)],
  scala: ["scala sc sbt", defineGrammarFormat(async () => (await import("./code/languages/scala.ts")).scala)],
  dart: ["dart", defineGrammarFormat(async () => (await import("./code/languages/dart.ts")).dart)],
  swift: ["swift swiftinterface", defineKeywordFormat(async () => (await import("./code/languages/swift.ts")).swift)],
  protobuf: ["proto", defineKeywordFormat(async () => (await import("./code/languages/protobuf.ts")).protobuf)],
  css: ["css", defineGrammarFormat(async () => (await import("./code/languages/css.ts")).css)],
  toml: ["toml pipfile", defineGrammarFormat(async () => (await import("./code/languages/toml.ts")).toml)],
  sql: ["sql ddl psql pgsql", async (source) => (await import("./documents/sql.ts")).readSql(source)],
  html: ["html htm xhtml", async (source) => (await import("./documents/html.ts")).readHtml(source)],
  vue: ["vue", async (source) => (await import("./documents/html.ts")).readComponent(source)],
  svelte: ["svelte", async (source) => (await import("./documents/html.ts")).readComponent(source)],
  xml: [
    "xml xsd xsl xslt wsdl xaml plist csproj fsproj vbproj vcxproj props targets resx storyboard xib",
    async (source) => (await import("./documents/xml.ts")).readXml(source),
  ],
  rst: ["rst", async (source) => (await import("./documents/rst.ts")).readRst(source)],
  markdown: ["md markdown mdx mdc", async (source) => (await import("./documents/markdown.ts")).readMarkdown(source)],
  yaml: ["yaml yml", async (source) => (await import("./documents/yaml.ts")).readYaml(source)],
  template: ["tpl gotmpl", async (source) => (await import("./documents/template.ts")).readTemplate(source)],
  json: [
    "json jsonc geojson ipynb har sarif tfstate avsc webmanifest",
    async (source) => (await import("./documents/json.ts")).readJson(source),
  ],
  jsonl: ["jsonl ndjson", async (source) => (await import("./documents/json-lines.ts")).readJsonLines(source)],
  csv: ["csv", async (source) => (await import("./documents/table.ts")).readTable(source)],
  tsv: ["tsv tab", async (source) => (await import("./documents/table.ts")).readTable(source, "\t")],
  log: ["log", async (source) => (await import("./documents/log.ts")).readLogFile(source)],
} satisfies Record<string, [endings: string, read: Reader]>;

type FormatName = keyof typeof FORMATS;

const INTERPRETERS: [RegExp, FormatName][] = [
  [/\b(?:ba|da|z|k|a)?sh\b/, "shell"],
  [/\b(?:python|pypy|uv run)/, "python"],
  [/\b(?:deno|bun|tsx|ts-node)\b/, "typescript"],
  [/\bnode(?:js)?\b/, "javascript"],
  [/\bj?ruby/, "ruby"],
  [/\bphp/, "php"],
];

/** Endings that follow the real one, as in `app.log.1` or `deploy.sh.tpl`. */
const OUTER_ENDING = /^(?:[\d-]+|tpl|gotmpl|tmpl|tftpl|j2|in|example|sample|dist|bak|orig)$/;
const CPP_LINE =
  /^\s*(?:#\s*(?:include\s*[<"]|pragma once|(?:ifn?def|define) [A-Z_]{2}|endif\b)|template\s*<|namespace \w+\s*(?:\{|$))/;
const LOG_LINE =
  /\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PASS(?:ED)?|FAIL(?:ED)?)\b|^\[ *\d+\.\d+\]/;

export function detectFormat(path: string, source: OutlineSource): Format | undefined {
  const name = detectFormatName(path, source);
  return name && { name, read: FORMATS[name][1] };
}

function detectFormatName(path: string, { lines }: OutlineSource): FormatName | undefined {
  const parts = (path.toLowerCase().split(/[\\/]/).at(-1) ?? "").split(".");
  const ending = parts.at(-1) ?? "";
  const inner = parts.length > 2 && OUTER_ENDING.test(ending) ? findByEnding(parts.at(-2)) : undefined;
  // A program that is merely called `go` or `json` is not written in it.
  const named = inner ?? (parts.length > 1 || ending.length > 5 ? findByEnding(ending) : undefined);
  if (named) return named;
  const shebang = lines[0]?.startsWith("#!") ? lines[0].slice(0, 200) : undefined;
  if (shebang) return INTERPRETERS.find(([pattern]) => pattern.test(shebang))?.[1];
  const isPlain = parts.length === 1 || /^(?:txt|out|err|output|\d+)$/.test(ending);
  if (parts.length === 1 && looksLikeCpp(lines)) return "cpp";
  return isPlain && looksLikeLog(lines) ? "log" : undefined;
}

function findByEnding(ending: string | undefined): FormatName | undefined {
  const names = Object.keys(FORMATS) as FormatName[];
  return names.find((name) => FORMATS[name][0].split(" ").includes(ending ?? ""));
}

/** The headers of the standard library, Eigen and Qt have no ending. */
function looksLikeCpp(lines: string[]): boolean {
  const sample = lines.slice(0, 500).map((line) => line.slice(0, 200));
  return /-\*-.*c\+\+.*-\*-/i.test(sample[0] ?? "") || sample.filter((line) => CPP_LINE.test(line)).length >= 3;
}

/** Indented lines are left out of the count, because a log may be mostly stack traces. */
function looksLikeLog(lines: string[]): boolean {
  const sample = lines.slice(0, 300).filter((line) => /^\S/.test(line));
  return sample.filter((line) => LOG_LINE.test(line.slice(0, 200))).length > sample.length / 3;
}

function defineGrammarFormat(load: () => Promise<Grammar>): Reader {
  return async (source) => (await import("./code/read.ts")).readCode(await load(), source);
}

function defineKeywordFormat(load: () => Promise<KeywordLanguage>): Reader {
  return async (source) => (await import("./code/keywords.ts")).readByKeywords(await load(), source);
}
