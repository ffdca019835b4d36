#!/usr/bin/env node
// Starts the binary from this platform's package, and ends as the binary does.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { name, version, optionalDependencies } = require("../package.json");

const IS_WINDOWS = process.platform === "win32";

function nameTarget() {
  const { platform, arch, report } = process;
  // Windows on ARM runs x64 programs.
  if (IS_WINDOWS) return `windows-${arch === "arm64" ? "x64" : arch}`;
  if (platform !== "linux") return `${platform}-${arch}`;
  // Otherwise the report looks up the name of each open socket.
  report.excludeNetwork = true;
  return `linux-${arch}${report.getReport().header.glibcVersionRuntime ? "" : "-musl"}`;
}

function findBinary(target) {
  const needed = `${name}-${target}`;
  if (!(needed in optionalDependencies)) {
    const targets = Object.keys(optionalDependencies).map((one) => one.slice(name.length + 1));
    fail(`there is no build for ${target}, only for ${targets.join(", ")}.`);
  }
  try {
    return require.resolve(`${needed}/bin/${name}${IS_WINDOWS ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${needed}, which holds the binary for this system, is missing.
That happens with --omit=optional, after a failed download, or when node_modules comes from another system.
Install ${name} again with its optional dependencies, or name both packages:
  npx --package ${needed}@${version} --package ${name}@${version} ${name}`);
  }
}

function fail(message) {
  console.error(`${name}: ${message}`);
  process.exit(1);
}

const target = nameTarget();
const binary = findBinary(target);
// Node runs these listeners only once the child below exists. On Windows the console signals the binary itself, and
// kill() would end it before it has cleaned up.
const signals = IS_WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of signals) process.on(signal, () => IS_WINDOWS || child.kill(signal));

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`could not start ${binary}: ${error.code}`));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  // Node ignores a few signals, such as SIGPIPE. Those end with the code that a shell would give.
  process.exitCode = code ?? 128 + constants.signals[signal];
});
