import { extname, resolve } from "node:path";
import type { Config } from "../../config/schema.ts";
import type { Call, FileRequest, SearchRequest } from "../../core/client.ts";
import { Budget, Unsizable } from "../../lib/stream/budget.ts";
import { gateOf, type Limits, measure, type Size } from "../../lib/stream/measure.ts";
import { findSource, type Source, streamOf } from "../../lib/stream/source.ts";
import { EMPTY, literal, type Stream, slice } from "../../lib/stream/stream.ts";
import type { Env } from "../../lib/values.ts";

/** What a call asks for, before the mode, the caller and the client's own caps are weighed. */
export type Reading = SizedReading | UnsizedReading;

export interface SizedReading {
  sized: true;
  rule: "full_file_read" | "shell_full_read";
  sources: Source[];
  /** The text that it asks for. */
  stream: Stream;
  size: Size;
  /** The limit that it is over. Undefined means that it is not oversized. */
  gate: keyof Limits | undefined;
  /** A shell command that also does something other than read. */
  acts?: boolean;
  /** A shell command that will exit with an error. */
  fails?: boolean;
  /** A shell command that rewrites lines, so that only their number is certain. */
  rough?: boolean;
  /** A shell command that prints more than could be sized. */
  partial?: boolean;
}

export interface UnsizedReading {
  sized: false;
  rule: string;
  /** Set when it may be large for all we know, which is worth a log line. */
  doubt?: { target: string; detail?: string };
}

const NOT_TEXT = ".png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff .avif .heic .pdf .ipynb".split(" ");
const READER = /\b(cat|less|more|bat|batcat|nl|tac|head|tail|sed|[gmn]?awk|sort|rev|[ef]?grep|rg)\b/;

/** Only a command that names a reading program pays for loading the shell parser, and so for a promise. */
export function classify(call: Call, config: Config, env: Env, budget = new Budget()): Reading | Promise<Reading> {
  const { request, cwd, result } = call;
  if (request.kind === "file" && result) return classifyResult(resolve(cwd, request.path), result.text, config);
  if (request.kind === "file") return orUnsized(() => classifyFile(request, cwd, config, budget));
  if (request.kind === "search") return classifySearch(request, cwd, config);
  if (request.kind !== "shell" || !READER.test(request.command)) return { sized: false, rule: "not_a_read" };
  return import("../../shell/classify.ts").then(({ classifyShell }) =>
    orUnsized(() => classifyShell(request.command, cwd, config, env, budget)),
  );
}

function orUnsized(size: () => Reading): Reading {
  try {
    return size();
  } catch (error) {
    if (error instanceof Unsizable) return { sized: false, rule: error.rule };
    throw error;
  }
}

function classifyFile({ path, window }: FileRequest, cwd: string, config: Config, budget: Budget): Reading {
  if (NOT_TEXT.includes(extname(path).toLowerCase())) return { sized: false, rule: "not_text" };
  const source = findSource(resolve(cwd, path));
  if (typeof source === "string") return { sized: false, rule: source };
  const count = window?.count ?? (config.default_read_limit || Infinity);
  return fileReading(
    source,
    window ? slice(streamOf(source, budget), "lines", window.first - 1, count) : EMPTY,
    config,
  );
}

/** A read that has run is sized by what it returned. The file itself is not opened. */
function classifyResult(path: string, text: string, config: Config): Reading {
  const source = findSource(path);
  if (source === "directory") return { sized: false, rule: source };
  const stream = literal(text);
  return fileReading(typeof source === "string" ? { path, real: path, bytes: 0 } : source, stream, config);
}

function fileReading(source: Source, stream: Stream, config: Config): SizedReading {
  const size = measure(stream, config);
  return { sized: true, rule: "full_file_read", sources: [source], stream, size, gate: gateOf(size, config) };
}

/** How much a search returns depends on what matches, so it is never more than a doubt. */
function classifySearch(search: SearchRequest, cwd: string, config: Config): Reading {
  const { mode, multiline, maxLines } = search;
  const bounded = maxLines !== undefined && !multiline;
  if (mode === "count" || mode === "files_with_matches" || (bounded && maxLines <= config.max_lines)) {
    return { sized: false, rule: "search_bounded" };
  }
  const doubt = { target: resolve(cwd, search.scope ?? "."), detail: `mode=${mode ?? "unset"} multiline=${multiline}` };
  return { sized: false, rule: bounded ? "search_head_limit" : "search_unsizable", doubt };
}
