import { expect, test } from "bun:test";
import { estimatedUsd, measured } from "../../src/core/figure.ts";
import { dollars } from "../../src/lib/format.ts";
import { renderHtml } from "../../src/view/html.ts";

test.each([
  [measured(1200), "1,200", "measured"],
  [measured(3, dollars, true), "$3.00+", "measured"],
  [estimatedUsd(-2), "~ -$2.00", "estimated"],
  [estimatedUsd(null), "unavailable", "unavailable"],
])("figure %# has its text and its basis", (figure, text, basis) => {
  expect([`${figure}`, figure.basis]).toEqual([text, basis]);
});

test("a user's text that looks like an estimate is not drawn as one", () => {
  const blocks = [{ kind: "table", titles: ["file", "cost"], rows: [["~1.txt", estimatedUsd(1)]] }];
  const page = renderHtml({ title: "", subtitle: "", sections: [{ title: "", blocks }] });
  expect(page).toContain('<td class="words measured">~1.txt</td><td class="words estimated">~$1.00</td>');
});
