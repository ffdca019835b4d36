import { expect, test } from "bun:test";
import { nameProgram } from "../../src/core/logged-names.ts";

test.each([
  "cd x && go test",
  "cd 'a;b' 2>&1 && go test",
  "cd x || exit 1\n# Only the fast ones\ngo test",
  "(cd x && go test)",
  "pushd x >/dev/null; go test",
  'cd x && KEY=$(openssl rand -hex 32) && NOTE="a b" go test',
  "set -e\nexport A=1 B=2; source .env && go test",
  "cd x && \\\n  env CI=1 timeout 60 /usr/bin/go test",
  "Set-Location D:\\src; $env:CI = 'true'; go test",
])("the program of %j is go", (command) => expect(nameProgram(command)).toBe("go"));

test.each([
  ["cd x", "cd"],
  ["env | sort", "env"],
  ["sudo -u secret.sh make", "sudo"],
  ['cd "my dir" && ./build.sh', "build.sh"],
  ["setup.py install", "setup.py"],
  ["cd x && $TOOL run", undefined],
  ["cd x && secret", undefined],
  ['KEY="$(echo "a secret.py ")"', undefined],
  ["KEY='never closed secret.py ", undefined],
])("the program of %j is %p", (command, name) => expect(nameProgram(command)).toBe(name));
