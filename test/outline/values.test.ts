import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { outline, signatures } from "./support.ts";

/** `§` is where a text value goes, and `¤` a number. */
const PLANTED = {
  ts: [
    'import a from "https://u:§@host/§/a.js?k=§";\nimport "data:text/javascript,§";',
    "function f(o = { password: '§' }, n = ¤, r = /§/) {}",
    `function g(@Inject("§") a, b: "§" = \`a\${\`§\`}\`, c = "§") {}`,
    "const h = (a = ['§', ¤]) => '§';",
    'type T = "§" | ¤;',
    'class A extends mix("§", ¤) {\n  @Key("§") m(a = "\\"§") {}\n  p = [\n"§",\n];\n}',
    'connect("§", {\n  a: "§",\n});',
    '["§"].forEach(() => {\n  a();\n});',
    'export default make("§", ¤);',
    'test({ key: "§" }, () => {});',
  ],
  tsx: ["const A = () => <b>§</b>;", "function B(a = <b>x, §</b>) {}", "const o = {\n  p: <b>§\n\n</b>,\n};"],
  js: ['exports.a = function (b = "§" /* § */, // §\n c = ¤) {};', 'const KEY = "§", f = () => ¤;'],
  py: [
    'def f(a="§", b=b\'§\', c=¤, d={"k": "§"}, e="""a", §"""): return "§"',
    '@route("§")\ndef g(a: Annotated[str, "§"],  #§\n  b=f"{x["§"]}"): pass',
    'class A(Base, key="§"): pin = ¤',
    'h = lambda a="§": ¤',
    'KEY: str = "§"',
  ],
  go: ['const Key = "§"', "var a, b = `§`, ¤", 'func f() string { return "§" }', 'type T struct { A int `k:"§"` }'],
  rs: ['#[key = "§"] fn f<\'a>(#[d(r#"a"§"#)] a: &\'a str) {}', 'const K: &str = "§";', "static N: u64 = ¤;"],
  java: [
    'class A {\n@K("§") void f(@D(v = "§", n = ¤) int a) {}\nenum E {\nX("§", ¤,\n1,\n2) }\n}',
    '@interface B {\nString k() default "§";\nint n() default ¤;\n}',
  ],
  cs: [
    'class A {\n[K("§")] A(string a = @"c:\\", string b = "§") : base("§", ¤) {}\nint P => ¤;\nstring F() => "§";\n}',
  ],
  cpp: [
    'void f(const char *a = R"x(a", §)x", long n = ¤);',
    'struct A {\nA() : k("§"), n(¤) {}\n};',
    '#define KEY "§"',
  ],
  rb: [
    'def f(a = "§", b: :§, c: %w[a) §], d: ¤)\nend',
    "def g a = :§\nend",
    "def h = :§",
    'login "§" do\n  a\nend',
    "KEY = :§",
  ],
  php: ["<?php\nfunction f(#[K('§')] $a = ['k' => '§'], $n = ¤) {}\nconst KEY = '§';"],
  sh: ["KEY=§", "f() ( echo § )", "export AB=§ CD=§", "login § && g() { :; }"],
  tf: ['variable "a" { default = "§" }', 'locals {\n  b = "§"\n}', "key = <<EOT\n§\nEOT"],
  kt: [
    `@K("§") fun f(a: String = "\${g("§")}", n: Int = ¤) = "§"`,
    'class A(val k: String = """a", §""") : B("§", ¤)',
    'const val KEY = "§"',
  ],
  scala: ['def f(a: String = s"§", b: Symbol = \'§, n: Int = ¤) = "§"', 'class A extends B("§", ¤)', 'val KEY = "§"'],
  dart: ["void f({String a = r'§', int n = ¤}) => '§';", "class A {\n  A() : k = '§', n = ¤;\n}", "const key = '§';"],
  swift: [
    '@K("§") func f(a: String = #"a", §"#, n: Int = ¤) {}',
    'let k = """\nfunc §() {}\n"""',
    'enum E: String { case a = "§" }',
    "/* /* */\nfunc §() {}\n*/",
  ],
  proto: [
    'message A { string k = 1 [default = "§"]; }',
    'service S {\n  rpc F(A) returns (A) { option (k) = "§"; }\n}',
  ],
  css: [
    'a[k="§"], b[k=§] /* § */ { c: "§" }',
    "@supports (background: url(§)) { a { b: ¤ } }",
    '@import "//u:§@host/a.css?k=§";',
  ],
  toml: ['a = "§"\nb = """\n[§]\n"""', '[c."https://u:§@host"]\nd = [\n¤,\n]', '[[e]]\nkey = "§"'],
  sql: [
    "CREATE USER a PASSWORD '§';",
    "INSERT INTO b VALUES ('a'';\nCREATE TABLE §', ¤);",
    "COPY c FROM stdin;\nSELECT\t§;\nDROP TABLE §\n\\.",
    "CREATE FUNCTION f(a int = ¤) AS $x$;\nDROP TABLE §; $x$;",
  ],
  html: [
    '<form action="§">\n<input id="a" value="§">\n§</form>',
    "<h1>a https://h/?k=§ {{ '§' }}</h1>",
    '<script>\nconst KEY = "§";\n</script>',
  ],
  vue: ['<template>\n<A k="§">\n§</A>\n</template>', '<script setup>\nfunction f(a = "§") {}\n</script>'],
  svelte: ['<A on={() => "§"}>\n§\n</A>', '<script>\nexport let k = "§";\n</script>'],
  xml: ['<a k="§">§</a>', '<b name="k" value="§"><![CDATA[<§/>]]><!-- <§/> --></b>', '<c id="¤"/>'],
  rst: ["a https://h/?k=§\n====\n§\n", "b\n----\n::\n\n  §\n  ----\n"],
  yaml: [
    "a:\n  - key: §\n    b: §\n  - id: ¤\n    b: 1",
    "c: §",
    "d:\n  - § # e: f\n    g",
    'h:\n  "a\n  §: b\n  c"',
    "i: |\n  §: a\n    b",
  ],
  tpl: ['{{ define "a" }}§{{ end }}', '{{ define "b" }}{{ default "§" .x }}{{ end }}'],
  json: ['{\n"a": "§",\n"b": ["§", ¤],\n"c": \'§:x\',\n"d": §:x\n}'],
  jsonl: ['{"a":"§","b":¤}', '"§"'],
  csv: ["ann,§,¤", "bob,x§,12", "eve,y,13"],
  tsv: ["ann\t§", "bob\tother"],
  md: ["# [a](https://u:§@host)\n§", "# b https://host/?k=§\n```\n# §\n```"],
  log: [
    "ERROR cannot reach postgres://app:§@db/main",
    "ERROR sent Authorization: Bearer §",
    'ERROR password is § for card ¤, key=§ {"a": "§"}',
    'level=error msg="token § refused" user=§',
    "ValueError: bad '§'",
    "error: mysql -p§ --password § failed",
  ],
};

test.each(Object.keys(PLANTED))("no value of a .%s file is in its outline", async (extension) => {
  const texts = fc.stringMatching(/^zq(?:[a-z]{5,10}|[A-Za-z\d_]{6,30})$/);
  const parts = fc.shuffledSubarray(PLANTED[extension], { minLength: PLANTED[extension].length });
  const property = fc.asyncProperty(parts, texts, fc.integer({ min: 1e5, max: 1e9 }), async (lines, text, number) => {
    const planted = `${lines.join("\n")}\n`.replaceAll("§", text).replaceAll("¤", number);
    const result = await outline(`a.${extension}`, planted);
    expect(result.entries.length).toBeGreaterThan(0);
    expect(JSON.stringify(result)).not.toMatch(new RegExp(`zq|${number}`));
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test.each([
  ["ts", "function f<T = A>(o = { a: 'b' }, n: number = 1): T {}", "function f<T = …>(o = …, n: number = …): T"],
  ["py", 'def f(a, /, b="x", *, c: int = 2) -> str: pass', "def f(a, /, b=…, *, c: int = …) -> str"],
  ["rs", "fn f<'a>(a: &'a str, b: [u8; 4]) -> &'a str {}", "fn f<'a>(a: &'a str, b: [u8; 4]) -> &'a str"],
  ["rb", "def f(a:, b: 1)\nend", "def f(a:, b: …)"],
  ["cpp", "bool operator<(A a, A b) {}", "bool operator<(A a, A b)"],
  ["tf", 'resource "a_b" "c" {}', 'resource "a_b" "c"'],
  ["js", 'app.get("/users/:id", () => {\n  a();\n});', "app.get /users/:id"],
])("a .%s signature keeps its names and types", async (extension, code, expected) => {
  expect(await signatures(`a.${extension}`, `${code}\n${code}\n`)).toEqual([expected, expected]);
});

test("a table without a header counts every row, and one of text alone can have a header", async () => {
  expect(await signatures("a.csv", "ann,1\nbob,2\n")).toEqual(["2 rows"]);
  expect(await signatures("a.csv", "name,city\nbob,Rome\n")).toEqual(["header: name, city", "1 row"]);
});

test.each([
  ["passwords that hold usual words", "admin-user,my-secret-key\nbob,swordfish\n"],
  ["keys and their values", "api_key,top_secret_value\ndb_url,postgres\n"],
  ["one word above numbers", "alice,swordfish,lots\nbob,opensesame,3\n"],
  ["a placeholder above dates", "swordfish,never\nopensesame,2026-01-02\n"],
  ["a token among tokens", "ghp_abcdEFGHijkl,free\nghp_mnopQRSTuvwx,12\n"],
])("a first row of data is not shown: %s", async (_, table) => {
  expect(await signatures("a.csv", table)).toEqual(["2 rows"]);
});

test.each([
  ["species,weight", "cat,4"],
  ["firstName,last_name,nickname", "Ann,Lee,al"],
  ["id,vendor,region,plan,owner,seats", "1,acme,north,pro,ann,5"],
  ["x,y", "1,2"],
])("the header %s is shown", async (header, row) => {
  expect(await signatures("a.csv", `${header}\n${row}\n`)).toEqual([
    `header: ${header.replaceAll(",", ", ")}`,
    "1 row",
  ]);
});

test("a group of errors shows only what is true of all of them", async () => {
  const log = [404, 404, 500, 401, 503].map((status) => `ERROR returned ${status}\n`).join("");
  expect(await signatures("a.log", log)).toEqual(["ERROR returned {404|500|401|503} (5 times, again at L2 L3 L4 L5)"]);
});

test.each([
  "make: *** [Makefile:12: all] Error 2",
  "E assert 1 == 2",
  "./main.go:7:2: undefined: fooBar",
  "Killed",
  "--- FAIL: TestParse",
  "bash: line 1: cargo: command not found",
  "error[E0308]: mismatched types",
  "src/a.ts(1,2): error TS2304: Cannot find name",
  "Process completed with exit code 137.",
])("a CI log lists %s", async (failure) => {
  for (const prefix of ["", "2026-01-02T03:04:05.678Z "]) {
    const log = ["building", failure, "3 passed, 0 FAILED"].map((line) => `${prefix}${line}\n`).join("");
    expect(await signatures("ci.log", log)).toEqual([failure]);
  }
});

test("too many lines, parts or nodes are refused, and the next text is outlined", async () => {
  expect(await outline("a.md", "\n".repeat(100_001))).toBe("too_large");
  expect(await outline("a.md", "# a\n".repeat(60_000))).toBe("too_large");
  expect(await outline("a.js", `${"a;".repeat(20)}\n`.repeat(50_000))).toBe("too_large");
  expect(await signatures("a.js", "function a() {}\nfunction b() {}\n")).toHaveLength(2);
});
