/** Logs that were written on Windows are read anywhere. test/platforms has the same paths in the hook, on Windows. */
import { expect, test } from "bun:test";
import { nameFile } from "../../src/core/logged-names.ts";
import { findByFolder } from "../../src/lib/paths.ts";
import { findPastRead } from "../../src/shell/classify.ts";

const listRead = (command, cwd) => findPastRead({ kind: "shell", command }, cwd)?.paths;

test.each([
  ["cat /d/src/app.go", ["D:\\src\\app.go"]],
  ["cat /cygdrive/D/src/app.go", ["D:\\src\\app.go"]],
  ["cd /d/src && cat app.go", ["D:\\src\\app.go"]],
  ["cd /d && cat src/app.go", ["D:\\src\\app.go"]],
  ["cat /dist/app.go", ["/dist/app.go"]],
  ["touch /c/Work/App.go; cat app.go", undefined],
])("on Windows, %s reads %p", (command, paths) => {
  expect(listRead(command, "C:\\work")).toEqual(paths);
});

test("elsewhere, a folder of one letter is a folder", () => {
  expect(listRead("cat /d/app.go", "/work")).toEqual(["/d/app.go"]);
  expect(nameFile("/work", "/d/../d/app.go")).toBe("/d/app.go");
});

test("a tool's path is one file in either spelling", () => {
  expect(nameFile("C:\\work", "/c/work/app.go")).toBe(nameFile("C:\\work", "app.go"));
});

test.each(["C:/Users/Zoë/app", "c:\\users\\zoë\\app", "\\\\?\\C:\\Users\\Zoë\\app"])(
  "a client's key %s is found",
  (key) => {
    expect(findByFolder({ "C:/Users/Zoë": 1, [key]: 2 }, "C:\\Users\\Zoë\\app")).toBe(2);
    expect(findByFolder({ "/Work": 1 }, "/work")).toBeUndefined();
  },
);
