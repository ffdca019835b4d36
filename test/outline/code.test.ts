import { expect, test } from "bun:test";
import { listed, outline, sample, signatures, windowOf } from "./support.ts";

const EXPECTED = {
  ts: [
    "imports imports 1-1",
    "function double 3-6",
    "constant limit 8-8",
    "class Panel 11-21",
    "  method open 15-16",
    "  method close 18-20",
    "namespace Shapes 23-28",
    "  interface Circle 24-26",
    "    method area 25-25",
    "  type Id 27-27",
    "suite panel 30-34",
    "  test opens 31-33",
    "function default 36-41",
  ],
  tsx: ["variable Row 1-4", "function List 6-8"],
  js: ["function Queue 4-4", "method push 6-8", "variable table 10-13", "  method drain 12-12", "function make 15-15"],
  py: [
    "imports imports 1-1",
    "constant LIMIT 3-3",
    "imports imports 7-7",
    "function fast 9-10",
    "class Store 13-27",
    "  method size 18-20",
    "  method load 22-27",
    "function größe 30-31",
  ],
  go: [
    "type ID 4-5",
    "struct Store 6-8",
    "group Small…Large 11-14",
    "  constant Small 12-12",
    "  constant Large 13-13",
    "method Get 16-19",
    "function New 21-23",
  ],
  rs: [
    "struct Point 1-5",
    "impl Point 7-12",
    "  method fmt 8-11",
    "macro square 14-16",
    "module tests 18-21",
    "  function works 20-20",
  ],
  java: [
    "class Cart 3-22",
    "  constructor Cart 8-10",
    "  method toString 12-15",
    "  enum State 17-21",
    "    method isOpen 20-20",
  ],
  cs: [
    "imports imports 1-1",
    "namespace Shop 3-26",
    "  class Cart 5-23",
    "    property Size 9-9",
    "    method Add 12-18",
    "    constructor Cart 20-22",
    "  record Item 25-25",
  ],
  c: [
    "macro MAX 3-4",
    "struct node 8-10",
    "type node_t 8-10",
    "type compare 12-12",
    "variable names 14-17",
    "function store_open 19-29",
    "function old 31-36",
    "prototype store_close 38-38",
  ],
  cpp: [
    "namespace app::net 1-26",
    "  class Socket 3-12",
    "    method Socket 8-8",
    "    prototype ~Socket 9-9",
    "    method operator== 10-10",
    "    method operator bool 11-11",
    "  function poll_all 15-15",
    "  function drain 18-20",
    "  function TEST 22-24",
  ],
  rb: [
    "module Shop 1-16",
    "  constant LIMIT 2-2",
    "  class Cart 4-15",
    "    method build 6-8",
    "    method total 10-14",
    "suite cart 18-22",
    "  test adds 19-21",
  ],
  php: ["class Cart 4-16", "  constant LIMIT 10-10", "  method add 12-15", "function cart 19-21"],
  sh: ["constant PREFIX 2-2", "function usage 4-9", "function build 12-14"],
  kt: [
    "imports imports 1-1",
    "class Cart 3-13",
    "  method adds an item 6-8",
    "  object Companion 10-12",
    "    constant LIMIT 11-11",
    "interface Priced 15-17",
    "  method price 16-16",
    "function total 19-20",
  ],
  scala: [
    "imports imports 1-1",
    "class Cart 3-8",
    "  method add 5-7",
    "enum State 10-12",
    "  method isOpen 12-12",
    "extension extension 14-15",
    "  method total 15-15",
  ],
  dart: [
    "imports imports 1-1",
    "constant limit 3-3",
    "class Cart 5-12",
    "  constructor Cart.empty 6-6",
    "  method size 8-11",
    "type Price 14-14",
    "function main 16-18",
  ],
  swift: [
    "imports imports 1-1",
    "class Cart 3-15",
    "  variable total 8-10",
    "  method make 12-12",
    "  constructor init 14-14",
    "extension Cart 17-21",
    "  method == 18-20",
  ],
  proto: ["imports imports 1-1", "message Cart 3-9", "  enum State 6-8", "service Shop 11-16", "  rpc Get 12-15"],
  css: [
    "imports imports 1-1",
    "rule .cart, .basket > a 3-7",
    "at-rule @media (min-width: 40em) 9-13",
    "  rule .cart 10-12",
  ],
  toml: ["key title 1-1", "table server.http 3-7", "  key hosts 5-7", "table bin 9-11"],
  sql: [
    "table shop.carts 1-4",
    "statement carts 5-6",
    "procedure fill 8-11",
    "trigger audit 13-15",
    "view dbo.open 16-16",
    "statement WITH 18-21",
    "  query recent 18-20",
  ],
  html: [
    "element body 2-12",
    "  element main#cart 3-6",
    "    element h1 4-4",
    "  script script 7-11",
    "    function add 8-10",
  ],
  vue: [
    "element template 1-5",
    "  element CartRow 2-4",
    "script script 7-10",
    "  imports imports 8-8",
    "  function add 9-9",
    "style style 12-14",
    "  rule .row 13-13",
  ],
  svelte: ["script script 1-3", "  constant items 2-2", "element Button 5-7", "element footer 8-9"],
  xml: ["element project 2-10", "  element target build 3-5", "  element item 6-9"],
  rst: ["heading Shop 1-17", "  heading Carts 5-15", "    heading Items 13-15", "  heading Orders 16-17"],
  tf: [
    "locals locals 1-3",
    "  attribute region 2-2",
    "resource aws_s3_bucket.logs 5-12",

    "variable size 14-14",
  ],
};

test.each(Object.keys(EXPECTED))("lists the definitions of a .%s file", async (extension) => {
  expect(await listed(`a.${extension}`, sample(extension))).toEqual(EXPECTED[extension]);
});

test("a long Terraform block lists what spans several lines", async () => {
  const settings = "  a = 1\n".repeat(40);
  const text = `module "net" {\n${settings}  rule {\n    b = 2\n  }\n  script = <<EOT\n}\nEOT\n}\n`;
  expect(await listed("a.tf", text)).toEqual(["module net 1-48", "  rule rule 42-44", "  attribute script 45-47"]);
});

test("a signature is the head on one line, without body or value", async () => {
  expect(await signatures("a.py", sample("py"))).toEqual([
    "imports os",
    "LIMIT",
    "imports fast",
    "def fast()",
    "class Store(Base)",
    "def size(self)",
    "async def load(self, path)",
    "def größe()",
  ]);
  expect(await signatures("a.go", sample("go"))).toContain("func (s *Store) Get(id ID) bool");
  expect(await signatures("a.ts", sample("ts"))).toContain("export const double = (n: number): number");
});

const BROKEN = {
  ts: [
    "class A {\n  a() {\n    one();\n\n  b() {\n    two();\n  }\n}\n\nfunction c() {\n}\n",
    ["class A 1-8", "  method a 2-3", "  method b 5-7", "function c 10-11"],
  ],
  py: [
    "def a():\n    x = foo(1,\n\ndef b():\n    pass\n\nclass C:\n    def d(self):\n        pass\n",
    ["function a 1-2", "function b 4-5", "class C 7-9", "  method d 8-9"],
  ],
  go: ["package a\n\nfunc a() {\n\tif x {\n}\n\nfunc b() {\n}\n", ["function a 3-5", "function b 7-8"]],
  rb: [
    "class A\n  def a\n    one\n\n  def b\n    two\n  end\nend\n",
    ["class A 1-8", "  method a 2-3", "  method b 5-7"],
  ],
  cpp: [
    "namespace n {\n\nvoid a() {\n  one();\n\nvoid b() {\n  two();\n}\n\n}\n",
    ["namespace n 1-10", "  function a 3-4", "  function b 6-8"],
  ],
};

test.each(Object.keys(BROKEN))("a missing closer in a .%s file loses nothing after it", async (extension) => {
  const [text, expected] = BROKEN[extension];
  expect(await listed(`a.${extension}`, text)).toEqual(expected);
});

test.each([
  [
    "ts",
    13,
    25,
    [
      "class Panel 14-21",
      "  method open 15-16",
      "  method close 18-20",
      "namespace Shapes 23-25",
      "  interface Circle 24-25",
      "    method area 25-25",
    ],
  ],
  [
    "ts",
    15,
    26,
    [
      "method open 15-16",
      "function close 18-20",
      "namespace Shapes 23-26",
      "  interface Circle 24-26",
      "    method area 25-25",
    ],
  ],
  ["java", 9, 20, ["method toString 12-15", "enum State 17-20", "  method isOpen 20-20"]],
  ["php", 11, 20, ["function add 12-15", "function cart 19-20"]],
  ["c", 28, 38, ["function old 31-36", "prototype store_close 38-38"]],
])("a .%s window from line %d to %d keeps the file's line numbers", async (extension, first, last, expected) => {
  expect(await listed(`a.${extension}`, windowOf(sample(extension), first, last), first)).toEqual(expected);
});

test.each([
  [
    "go",
    'package a\nimport (\n\t"net/http" // "no"\n\tpb "a.io/b/c"\n\t"a.io/x/yaml/v3"\n)',
    "net/http, pb, yaml/v3",
    2,
    6,
  ],
  ["js", '// Licence\nimport a from "a";\nconst { b } = require("./b");', "a, ./b", 2, 3],
  ["py", '"""\nimport no\n"""\nimport os, a.b as c\nfrom . import d', "os, a.b, .", 4, 5],
  ["java", "import a.b.List;\nimport static a.Assert.*;", "List, Assert.*", 1, 2],
  ["rs", "use std::io::{Read, Write};\npub use crate::a;", "std::io, crate::a", 1, 2],
  ["c", '#include <stdio.h>\n#include "a/b.h"', "stdio.h, a/b.h", 1, 2],
  ["rb", 'require "json"\nrequire_relative "a"', "json, a", 1, 2],
  ["php", "<?php\nuse A\\B\\Cart;\nuse function A\\add;", "Cart, add", 2, 3],
])("the imports of a .%s file are one entry that names them", async (extension, top, names, start, end) => {
  const rest = sample(extension).replace(/^(?:<\?php|package|import|use|#include).*/gm, "");
  const [imports] = (await outline(`a.${extension}`, `${top}\n${rest}`)).entries;
  expect(imports).toMatchObject({ signature: `imports ${names}`, start, end });
});

test.each([
  ["(function (root, make) { make(); })(this, (function () {", "}));"],
  ["!function (root, make) { make(); }(this, (/* factory */ (() => {", "})));"],
  ["(function (make) { make(); }).call(this, (function () {", "}));"],
  ["define([], (function () {", "}));"],
  ["var lib = (function (make) { return make(); })((function () {", "}));"],
])("the factory in %s is looked into", async (opening, closing) => {
  const text = `${opening}\nfunction first() {}\nfunction second() {}\nfunction third() {}\n${closing}\n`;
  expect(await signatures("a.js", text)).toContain("function second()");
});

test.each(["a.h", "vector"])("%s lists a class that macros and conditions surround", async (path) => {
  const text =
    "#ifndef A_H\n#if NO_BREAKS\nU_NAMESPACE_BEGIN\nclass Breaks;\nU_NAMESPACE_END\n#else\nU_NAMESPACE_BEGIN\n\n" +
    "class U_API Breaks : public Object {\n#ifdef OLD\npublic:\n#else\n  int next();\n#endif\n};\nU_NAMESPACE_END\n#endif\n#endif\n";
  expect(await listed(path, text)).toEqual(["class Breaks 9-15", "  prototype next 13-13"]);
});

test.each([
  ["vue", "  go();\n}\nfunction a() {}\n</script>\n", "  function a 12-12"],
  ["svelte", "const LIMIT = 1;\nfunction a() {}\n", "  function a 11-11"],
  ["swift", 'func hidden() {}\n"""\nfunc a() {}\nfunc b() {}\n', "function a 12-12"],
  ["sql", "END $$;\nCREATE TABLE a (b int);\nDROP VIEW c;\n", "table a 11-11"],
])("a .%s window may start inside a script, a string or a body", async (extension, text, expected) => {
  const entries = await listed(`a.${extension}`, text, 10);
  expect(entries).toContain(expected);
  expect(entries.join()).not.toContain("hidden");
});
