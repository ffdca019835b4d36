/**
 * The names of files and programs that the ledger may keep. A tool's input can hold a secret anywhere, even where a name
 * should be, so a name is kept only if it is recognised as one.
 */
import { resolveToolPath } from "../lib/paths.ts";

/** A part of a word in which spaces and separators are text: quotes, parentheses two deep, or an escape. */
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|\((?:[^()]|\([^()]*\))*\)|\\./.source;
const VALUE = `(?:${QUOTED}|[^\\s;&|"'\`(\\\\])*`;
const ARGUMENTS = `(?:${QUOTED}|>&|&>|[^\\n;&|"'\`(\\\\])*`;
/** One thing that can come before the program that does the work. */
const PREAMBLE = new RegExp(
  [
    /[\s;({]+|&&|\|\||\\\r?\n|#[^\n]*/.source,
    `(?:cd|pushd|popd|set-location|export|set|unset|source|\\.|exit)(?![^\\s;&])${ARGUMENTS}`,
    `(?:\\w+=|\\$env:\\w+ *= *)${VALUE}`,
    /(?:env|exec|nice|nohup|sudo|time|timeout +\d+\w?) +(?=[\w./~])/.source,
  ].join("|"),
  "isy",
);
const WORD = /^[\w./~+-]{1,200}(?=[\s;|&)]|$)/;
/** Quotes nest inside these, so a word that seems to follow one may be part of a value. */
const EXPANSION = /\$[({']|`/;
const SCRIPT = /^[\w.-]{1,60}\.(?:sh|bash|zsh|ps1|bat|cmd|exe|py|rb|pl|php|[cm]?[jt]s)$/i;
const PROGRAMS = new Set(
  (
    "awk base64 basename bash bat cat cd chmod chown cmp column comm command cp curl cut date df diff dig dirname du echo " +
    "env eval exec exit export fd file find fish for grep gunzip gzip head hexdump id if jq kill less ln ls lsof make " +
    "man mkdir mktemp mv nc netstat nl nohup od open openssl paste patch pgrep ping pkill printenv printf ps pwd readlink " +
    "realpath rg rm rmdir rsync scp sed seq set sh sleep sort source ss ssh stat strings sudo tail tar tee test time " +
    "timeout tmux top touch tr tree true type uname uniq unset until unzip wait wc wget which while whoami xargs xxd yq " +
    "zip zsh git gh glab hg jj svn pre-commit node npm npx pnpm pnpx yarn bun bunx deno tsc tsx ts-node vite vitest jest " +
    "mocha playwright cypress eslint prettier biome turbo nx next webpack python python2 python3 pip pip3 pipx uv uvx " +
    "poetry conda pytest tox ruff mypy pyright black go gofmt golangci-lint cargo rustc rustup java javac mvn mvnw " +
    "gradle gradlew sbt kotlinc dotnet msbuild ruby gem bundle rails rake rspec rubocop php composer phpunit perl lua " +
    "swift xcodebuild xcrun pod flutter dart adb mix elixir zig cc gcc g++ clang clang++ cmake ctest ninja meson bazel " +
    "gdb lldb just task mise nix brew apt apt-get dnf docker docker-compose podman kubectl helm kustomize terraform tofu " +
    "pulumi ansible ansible-playbook aws az gcloud fly vercel wrangler firebase supabase psql mysql sqlite3 redis-cli " +
    "mongosh prisma systemctl journalctl shellcheck ffmpeg pandoc claude codex copilot token-optimizer cmd powershell " +
    "pwsh wsl dir get-childitem get-content select-string set-content test-path remove-item write-output"
  ).split(" "),
);

/**
 * The first program of a command that does more than prepare for the next, as `go` in `cd src && env CI=1 go test`.
 * It is named only if it is a well-known one or a script.
 */
export function nameProgram(command: string): string | undefined {
  let start = 0;
  for (PREAMBLE.lastIndex = 0; PREAMBLE.test(command); ) start = PREAMBLE.lastIndex;
  if (start === command.length) start = 0;
  const word = WORD.exec(command.slice(start).trimStart())?.[0];
  const name = word?.slice(word.lastIndexOf("/") + 1);
  if (!name || PROGRAMS.has(name.toLowerCase().replace(/^python3\.\d+$/, "python3"))) return name || undefined;
  return SCRIPT.test(name) && !EXPANSION.test(command.slice(0, start)) ? name : undefined;
}

/** The absolute path that a tool was given. A log that was written on Windows can be read anywhere, as from WSL. */
export function nameFile(cwd: string, path: string): string {
  const clean = cleanPath(path);
  // Most paths are absolute and normal already, and resolving is slow.
  return cwd.startsWith("/") && /^(?:\/[^/.][^/]*)+$/.test(clean) ? clean : resolveToolPath(cwd, clean);
}

/** Cuts off a query or a fragment. Of a URL only the scheme is left, since its other parts can all hold a credential. */
export function cleanPath(path: string): string {
  return !/[:?#]/.test(path) ? path : path.replace(/(?<=[a-z\d]{2}:)[\\/].*|(?<!^\\\\)\?.*|#[^\\/]*=.*/is, "");
}
