import { expect, test } from "bun:test";
import { listed, outline, signatures } from "./support.ts";

const lines = (...each) => `${each.join("\n")}\n`;

test("Markdown sections nest, and skip front matter, fences and comments", async () => {
  const text = lines(
    "---",
    "# no",
    "---",
    "# One #",
    "````sh",
    "```",
    "# no",
    "````",
    "Two",
    "---",
    "<!--",
    "# no",
    "-->",
    "- item",
    "---",
    "### Three",
    "# Four",
  );
  expect(await listed("a.md", text)).toEqual([
    "heading One 4-16",
    "  heading Two 9-16",
    "    heading Three 16-16",
    "heading Four 17-17",
  ]);
});

test("a Markdown window may start inside a fence", async () => {
  const text = lines("# no", "```", "", "## A", "```sh", "# no", "```", "## B");
  expect(await listed("a.md", text, 11)).toEqual(["heading A 14-17", "heading B 18-18"]);
});

test("Kubernetes documents go by kind and name, also in a Helm template", async () => {
  const text = lines(
    "kind: Service",
    "metadata:",
    '  name: "web"',
    "---",
    "{{- if .Values.on }}",
    "kind: Job",
    "metadata:",
    "  name: {{ .Name }}",
    "{{- end }}",
    "---",
    "a: 1",
  );
  expect(await listed("a.yaml", text)).toEqual([
    "document Service/web 1-3",
    "document Job/{{ .Name }} 4-9",
    "document document 3 10-11",
  ]);
});

test("a workflow lists its jobs, and a block scalar holds no keys", async () => {
  const text = lines(
    "on: push",
    "jobs:",
    "  build:",
    "    run: |",
    "      fake:",
    "        key: 1",
    "  test:",
    "    steps:",
    "    - run: a",
  );
  expect(await listed("ci.yml", text)).toEqual(["key on 1-1", "key jobs 2-9", "  job build 3-6", "  job test 7-9"]);
});

test("Helm helpers list their named templates", async () => {
  const text = lines(
    '{{- define "a.name" -}}',
    "{{ if .x }}",
    "{{ end }}",
    "{{- end }}",
    "",
    '{{ define "b" }}x{{ end }}',
  );
  expect(await listed("_helpers.tpl", text)).toEqual(["template a.name 1-4", "template b 6-6"]);
});

test("JSON with comments shows keys and lengths, and no values", async () => {
  const text = lines(
    "{ // [",
    '  "token": "secret {",',
    '  "users": [',
    '    {"id": 1}, {"id": 2, "age": 3},',
    "  ],",
    "  /* a",
    "  */",
    '  "a\\u0062": {}',
    "}",
  );
  expect(await listed("a.jsonc", text)).toEqual(["key token 2-2", "key users 3-5", "key ab 8-8"]);
  expect(await signatures("a.json", text)).toEqual([
    "token",
    "users: array, 2 items with keys id, age",
    "ab: object, 0 keys",
  ]);
});

test("a JSON array that is cut short gives a lower bound", async () => {
  expect(await signatures("a.json", lines("{", '"a": 1,', '"b": [', "1,", "2,"))).toEqual([
    "a",
    "b: array, at least 2 items",
  ]);
});

test("JSON Lines counts records and their keys", async () => {
  const text = lines('{"a":1}', '{"a":2,"b":3}', '{"a":');
  expect((await outline("a.jsonl", text)).summary).toBe("2 records, one a line; 1 line not JSON");
  expect(await listed("a.jsonl", text)).toEqual(["key a 1-2", "key b 2-2"]);
});

test("a table's rows are counted across quoted newlines, below a title", async () => {
  const text = lines("Report", "id;note;sum", '1;"a', 'b;""c""";1,5', "2;x;2,5", "");
  expect((await outline("a.csv", text)).summary).toBe("2 rows of 3 columns, separated by semicolons");
  expect(await listed("a.csv", text)).toEqual(["header header 2-2", "rows rows 3-5"]);
  expect(await signatures("a.csv", text)).toEqual(["header: id, note, sum", "2 rows"]);
});

test("a window of a table takes no row for the header", async () => {
  expect(await listed("a.tsv", lines("1\tx", "2\ty"), 50)).toEqual(["rows rows 50-51"]);
});

test("a log's errors are grouped, each with its stack trace", async () => {
  const text = lines(
    "10:00:01 INFO retry after ERROR",
    "10:00:02 ERROR job 17 failed",
    "java.io.IOException: closed",
    "\tat A.run(A.java:3)",
    "10:00:03 WARN slow",
    "10:00:04 ERROR job 18 failed",
    "10:00:05 INFO next",
    "Traceback (most recent call last):",
    '  File "a.py", line 1',
    "KeyError: 'x'",
  );
  expect(await listed("run.txt", text)).toEqual(["error ERROR job {17|18} failed 2-4", "error KeyError: … 8-10"]);
  expect((await signatures("a.log", text))[0]).toBe("ERROR job {17|18} failed (2 times, again at L6)");
  expect((await outline("a.log.1", text)).summary).toBe(
    "10 lines; 3 errors and 1 warning recognised, and there may be others",
  );
});
