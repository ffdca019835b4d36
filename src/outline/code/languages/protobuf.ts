import { SLASH_COMMENT } from "../grammar.ts";
import type { Head, KeywordLanguage } from "../keywords.ts";

export const protobuf: KeywordLanguage = {
  comment: SLASH_COMMENT,
  strings: { quote: /["']/, hasFlatComments: true },
  readHead,
};

function readHead(line: string, written: string): Head | undefined {
  const file = /^import\b/.test(line) && /^\s*import\s[\w\s]*["']([^"']+)/.exec(written)?.[1];
  if (file) return { kind: "imports", name: file };
  const [, kind, name] = /^(message|enum|service|rpc|oneof|extend)\s+([\w.]+)\s*(?:[{(]|$)/.exec(line) ?? [];
  return kind && name ? { kind, name, hasMembers: kind === "message" || kind === "service" } : undefined;
}
