import { printable } from "../lib/text.ts";

/** Markup that is safe to put in a page. Only `html` and `trusted` make it. */
export interface Markup {
  markup: string;
}

type MarkupChild = Markup | string | number | false | undefined | MarkupChild[];

/** A template in which every plain value is escaped, so that a user's text stays text. */
export function html(strings: TemplateStringsArray, ...parts: MarkupChild[]): Markup {
  return { markup: strings.map((piece, index) => piece + render(parts[index])).join("") };
}

/** Marks text as safe markup without escaping it. Use it only for our own embedded assets. */
export function trusted(markup: string): Markup {
  return { markup };
}

function render(part: MarkupChild): string {
  if (part === false || part === undefined) return "";
  if (Array.isArray(part)) return part.map(render).join("");
  return typeof part === "object" ? part.markup : Bun.escapeHTML(printable(`${part}`));
}
