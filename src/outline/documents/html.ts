import type { Grammar } from "../code/grammar.ts";
import { type OutlineSection, type OutlineSource, type Structure, sliceSource } from "../source.ts";
import { type Element, nameElement, parseElements } from "./elements.ts";
import { hideAddresses } from "./markdown.ts";

const LANDMARK = /^(?:head|body|header|nav|main|section|article|aside|footer|form|table|dialog|template|svg)$/;
const HEADING = /^h[1-6]$/;
const COMPONENT = /^(?:[A-Z][\w.]*|[a-z]+[-:][\w-]+)$/;
const SCRIPT_TYPE = /^(?:module|(?:text|application)\/(?:javascript|typescript|babel))$/i;
const LONG_ELEMENT = 40;
const MAX_DEPTH = 6;
/** A script or a style counts as this many parts, since each is parsed on its own. */
const PARSE_WEIGHT = 50;
const MAX_EXPRESSION = 5000;

/** Lists a page's landmarks, headings and elements with an `id`, and what its scripts and styles define. */
export async function readHtml(source: OutlineSource): Promise<Structure> {
  return readMarkup(source.text, source, true);
}

/** In Vue and Svelte a tag's case matters, and any tag can close itself. */
export async function readComponent(source: OutlineSource): Promise<Structure> {
  return readMarkup(blankExpressions(source), source, false);
}

async function readMarkup(text: string, source: OutlineSource, isPage: boolean): Promise<Structure> {
  const lost = source.firstLine > 1 ? findLostTag(text, isPage) : "";
  const elements = parseElements(lost + text, source, { lowerCaseTags: isPage, recognizeSelfClosing: !isPage });

  async function listElements(siblings: Element[], depth: number): Promise<OutlineSection[]> {
    const sections: OutlineSection[] = [];
    for (const element of siblings) {
      const { tag, first, last, children, content } = element;
      const isCode = tag === "script" || tag === "style";
      if (isCode ? last - first < 2 && isPage : !isListed(element) || (depth > MAX_DEPTH && !HEADING.test(tag))) {
        for (const section of await listElements(children, depth)) sections.push(section);
        continue;
      }
      const title = HEADING.test(tag) ? readTitle(element) : "";
      const name = nameElement(element);
      const code = source.text.slice(Math.max(0, content.start - lost.length), content.end - lost.length);
      sections.push({
        kind: isCode ? tag : "element",
        name,
        label: `${name}${name === tag && !title ? readClass(element) : ""} ${title}`,
        first,
        last,
        children: isCode
          ? await listCode(element, sliceSource(source, code, content.row))
          : await listElements(children, depth + 1),
      });
    }
    return sections;
  }

  return { sections: await listElements(elements, 0) };
}

/** Returns the missing opening tag, if a window starts inside a script or a style. */
function findLostTag(text: string, isPage: boolean): string {
  const [, slash, tag] = /<(\/)?(script|style)\b/i.exec(text) ?? [];
  if (tag) return slash ? `<${tag}${tag === "script" ? " lang=ts" : ""}>` : "";
  const isAllScript = !isPage && !/^[ \t]*<\/?\w/m.test(text) && /^[ \t]*(?:const|let|function|return) /m.test(text);
  return isAllScript ? "<script lang=ts>" : "";
}

function isListed(element: Element): boolean {
  const { tag, first, last, children } = element;
  if (!/^[\w.:-]+$/.test(tag) || tag === "html") return false;
  if (HEADING.test(tag) || LANDMARK.test(tag)) return true;
  if (nameElement(element).includes("#") || COMPONENT.test(tag)) return last - first >= 2;
  // An element that only wraps another adds nothing.
  return last - first >= LONG_ELEMENT && children.length !== 1;
}

function readClass({ attributes }: Element): string {
  return /^[a-z][\w-]{0,40}(?= |$)/i.exec(attributes.class ?? "")?.[0].replace(/^/, ".") ?? "";
}

/** Reads an element's title, up to any template expression, since that can hold any value. */
function readTitle({ text }: Element): string {
  return hideAddresses(text.replace(/(?:\{|<[%?]).*/s, "…"));
}

async function listCode(element: Element, code: OutlineSource): Promise<OutlineSection[]> {
  const grammar = code.lines.length > 1 ? await loadGrammar(element) : undefined;
  if (!grammar) return [];
  code.countPart(PARSE_WEIGHT);
  const shift = (sections: OutlineSection[]): OutlineSection[] =>
    sections.map((section) => ({
      ...section,
      first: section.first + element.content.row,
      last: section.last + element.content.row,
      children: shift(section.children ?? []),
    }));
  return shift((await (await import("../code/read.ts")).readCode(grammar, code)).sections);
}

async function loadGrammar({ tag, attributes: { lang, type } }: Element): Promise<Grammar | undefined> {
  if (tag === "style") return !lang || /css$/.test(lang) ? (await import("../code/languages/css.ts")).css : undefined;
  if (type && !SCRIPT_TYPE.test(type)) return undefined;
  const { javascript, typescript, tsx } = await import("../code/languages/javascript.ts");
  if (lang === "tsx") return tsx;
  if (lang === "ts" || lang === "typescript") return typescript;
  return !lang || /^(?:jsx?|javascript|babel)$/.test(lang) ? javascript : undefined;
}

/** Svelte's `onclick={() => a}` would end its tag at the arrow. Every character keeps its place. */
function blankExpressions({ text, checkTime }: OutlineSource): string {
  let [out, copied] = ["", 0];
  for (const { index } of text.matchAll(/(?<=\w=)\{/g)) {
    if (index < copied) continue;
    checkTime();
    let [end, open] = [index + 1, 1];
    for (; open > 0 && end < index + MAX_EXPRESSION; end++)
      open += Number(text[end] === "{") - Number(text[end] === "}");
    if (open > 0) continue;
    out += `${text.slice(copied, index)}"${text.slice(index + 1, end - 1).replace(/[^\n]/g, " ")}"`;
    copied = end;
  }
  return out + text.slice(copied);
}
