import { extname } from "node:path";
import type { Call, FileRequest, SearchRequest } from "../../core/event.ts";
import type { Reading, SizedReading } from "../../core/reading.ts";
import { resolveToolPath } from "../../lib/paths.ts";
import { Budget, Unsizable } from "../../lib/stream/budget.ts";
import { findExceededLimit, measure } from "../../lib/stream/measure.ts";
import { findSource, openStream, type SourceFile } from "../../lib/stream/source.ts";
import { EMPTY, literal, type Stream, slice } from "../../lib/stream/stream.ts";
import type { Env } from "../../lib/values.ts";
import { readsInPowerShell } from "../../shell/powershell/spelling.ts";
import type { GateConfig } from "./config.ts";

const NOT_TEXT = ".png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff .avif .heic .pdf .ipynb".split(" ");
const READER = /\b(cat|less|more|bat|batcat|nl|tac|head|tail|sed|[gmn]?awk|sort|rev|[ef]?grep|rg)\b/;

/**
 * Sizes what a call reads. It returns a promise only for a command that names a reading program, which loads the shell
 * parser.
 */
export function classify(call: Call, config: GateConfig, env: Env, budget = new Budget()): Reading | Promise<Reading> {
  const { request, cwd, result } = call;
  if (request.kind === "file" && result) return classifyResult(resolveToolPath(cwd, request.path), result.text, config);
  if (request.kind === "file") return catchUnsizable(() => classifyFile(request, cwd, config, budget));
  if (request.kind === "search") return classifySearch(request, cwd, config);
  if (request.kind !== "shell") return { sized: false, rule: "not_a_read" };
  const needsPowerShell = readsInPowerShell(request);
  if (!needsPowerShell && (request.isPowerShell || !READER.test(request.command)))
    return { sized: false, rule: "not_a_read" };
  return import("../../shell/classify.ts").then(async ({ classifyShell }) => {
    const powerShell = needsPowerShell
      ? await (await import("../../shell/powershell/script.ts")).loadPowerShell()
      : undefined;
    return catchUnsizable(() => classifyShell(request, cwd, config, env, budget, powerShell));
  });
}

function catchUnsizable(size: () => Reading): Reading {
  try {
    return size();
  } catch (error) {
    if (error instanceof Unsizable) return { sized: false, rule: error.rule };
    throw error;
  }
}

function classifyFile({ path, window }: FileRequest, cwd: string, config: GateConfig, budget: Budget): Reading {
  if (NOT_TEXT.includes(extname(path).toLowerCase())) return { sized: false, rule: "not_text" };
  const source = findSource(resolveToolPath(cwd, path));
  if (typeof source === "string") return { sized: false, rule: source };
  const count = window?.count ?? (config.default_read_limit || Infinity);
  return buildFileReading(
    source,
    window ? slice(openStream(source, budget), "lines", window.first - 1, count) : EMPTY,
    config,
  );
}

/** A read that has run is sized by what it returned. The file itself is not opened. */
function classifyResult(path: string, text: string, config: GateConfig): Reading {
  const source = findSource(path);
  if (source === "directory") return { sized: false, rule: source };
  const stream = literal(text);
  return buildFileReading(typeof source === "string" ? { path, real: path, bytes: 0 } : source, stream, config);
}

function buildFileReading(source: SourceFile, stream: Stream, config: GateConfig): SizedReading {
  const size = measure(stream, config);
  return {
    sized: true,
    rule: "full_file_read",
    sources: [source],
    stream,
    size,
    gate: findExceededLimit(size, config),
  };
}

/**
 * Classifies a search. Its output depends on what matches, so it cannot be sized, and is at most logged as doubtful.
 */
function classifySearch(search: SearchRequest, cwd: string, config: GateConfig): Reading {
  const { mode, multiline, maxLines } = search;
  const bounded = maxLines !== undefined && !multiline;
  if (mode === "count" || mode === "files_with_matches" || (bounded && maxLines <= config.max_lines)) {
    return { sized: false, rule: "search_bounded" };
  }
  const doubt = { target: resolveToolPath(cwd, search.scope ?? "."), details: { mode: mode ?? "unset", multiline } };
  return { sized: false, rule: bounded ? "search_head_limit" : "search_unsizable", doubt };
}
