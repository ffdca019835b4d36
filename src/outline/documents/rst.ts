import type { OutlineSource, Structure } from "../source.ts";
import { type Heading, nestHeadings } from "./markdown.ts";

const ADORNMENT = /^([!-/:-@[-`{-~])\1+\s*$/;
/** A window does not show which adornment came first in the file, so there the customary order gives the levels. */
const CUSTOMARY = ["##", "**", "==", "--", "#", "*", "=", "-", "~", "^", '"'];

/** A title's level is the order in which its adornment first appears. */
export function readRst(source: OutlineSource): Structure {
  const { lines } = source;
  const styles = source.firstLine > 1 ? [...CUSTOMARY] : [];
  const headings: Heading[] = [];
  let taken = -1;
  for (let row = 1; row < lines.length; row++) {
    source.checkTime();
    const underline = (lines[row] as string).trimEnd();
    const title = (lines[row - 1] as string).trimEnd();
    const sign = ADORNMENT.exec(underline.slice(0, 200))?.[1];
    if (!sign || !title || row - 1 <= taken || ADORNMENT.test(title.slice(0, 200))) continue;
    const hasOverline = row - 2 > taken && lines[row - 2]?.trimEnd() === underline;
    const first = row - (hasOverline ? 2 : 1);
    const startsBlock = first - 1 === taken || /^(?:$|\s|\.\. )/.test(lines[first - 1] ?? "");
    if (!startsBlock || (!hasOverline && /^\s/.test(title)) || underline.length < Math.min(4, title.length)) continue;
    source.countPart();
    const style = hasOverline ? sign + sign : sign;
    if (!styles.includes(style)) styles.push(style);
    headings.push({ row: first, level: styles.indexOf(style), title: title.trim() });
    taken = row;
  }
  return nestHeadings(headings, source, () => "");
}
