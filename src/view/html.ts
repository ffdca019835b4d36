/** One self-contained page: no script, and nothing to fetch. */
import style from "../../assets/page.css" with { type: "text" };
import { drawBarChart, drawColumnChart, drawGauge } from "./charts.ts";
import { drawContextSvg } from "./context-chart.ts";
import { html, type Markup, trusted } from "./markup.ts";
import {
  type Block,
  type Cell,
  type Figures,
  LEGEND,
  listBlocks,
  type Page,
  type Ranking,
  type Remarks,
  type Table,
} from "./page.ts";

export function renderHtml({ title, subtitle, explainsFigures, sections }: Page): string {
  const body = sections.map((section) => {
    const [title, blocks] = [html`<h2>${section.title}</h2>`, listBlocks(section).map(renderBlock)];
    return section.folded
      ? html`<section><details><summary>${title}</summary>\n${blocks}</details></section>\n`
      : html`<section>${title}\n${blocks}</section>\n`;
  });
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${trusted(style)}</style>
<main>
<header><h1>${title}</h1><p>${subtitle}</p>${!explainsFigures && html`<p class="note">${LEGEND}</p>`}</header>
${body}</main>
</html>
`.markup;
}

function renderBlock(block: Block): Markup {
  switch (block.kind) {
    case "text":
      return html`<p class="${block.tone ?? "plain"}">${block.text}</p>\n`;
    case "figures":
      return renderFigures(block);
    case "table":
      return renderTable(block);
    case "columns":
      return drawColumnChart(block);
    case "context":
      return drawContextSvg(block);
    case "gauge":
      return drawGauge(block);
    case "ranking":
      return renderRanking(block);
    case "remarks":
      return renderRemarks(block);
  }
}

function chooseClass(cell: Cell): string {
  return typeof cell === "string" ? "measured" : cell.basis;
}

function renderRemarks({ items }: Remarks): Markup {
  const rows = items.map(
    ({ level, title, lines }) =>
      html`<li class="${level}"><p><b>${level}</b> ${title}</p>${lines.map((line) => html`<p>${line}</p>`)}</li>\n`,
  );
  return html`<ul class="remarks">${rows}</ul>\n`;
}

function renderRanking({ items }: Ranking): Markup {
  const bars = drawBarChart(items.map(({ share }) => ({ from: 0, to: share })));
  const rows = items.map(({ label, values, lines }, index) => {
    const amounts = values.map((value) => html`<span class="number ${chooseClass(value)}">${String(value)}</span>`);
    return html`<li><div><b>${label}</b>${amounts}</div>${bars[index]}${lines.map((line) => html`<p class="note">${line}</p>`)}</li>\n`;
  });
  return html`<ol class="ranking">${rows}</ol>\n`;
}

function renderFigures({ items }: Figures): Markup {
  const cards = items.map(
    ({ label, value, note }) =>
      html`<div class="${chooseClass(value)}"><dt>${label}</dt><dd>${String(value)}</dd>${note && html`<dd class="note">${note}</dd>`}</div>`,
  );
  return html`<dl>${cards}</dl>\n`;
}

function renderTable({ titles, rows, bars, barTitle, barEnd, brief, hasTotal }: Table): Markup {
  const align = (column: number): string => (titles[column]?.startsWith(">") ? "number" : "words");
  const charts = bars && drawBarChart(bars, barEnd);
  const head = titles.map((title, column) => html`<th class="${align(column)}">${title.replace(/^>/, "")}</th>`);
  const body = rows.map((cells, index) => {
    const texts = cells.map(
      (cell, column) => html`<td class="${align(column)} ${chooseClass(cell)}">${String(cell)}</td>`,
    );
    const isTotal = hasTotal && index === rows.length - 1;
    return html`<tr${isTotal && html` class="total"`}>${texts}${charts && html`<td class="bar">${charts[index]}</td>`}</tr>\n`;
  });
  const table = html`<div class="scroll"><table><thead><tr>${head}${charts && (barTitle ? html`<th class="words bar">${barTitle}</th>` : html`<td class="bar"></td>`)}</tr></thead>\n<tbody>${body}</tbody></table></div>\n`;
  return brief !== undefined && rows.length > brief
    ? html`<details><summary>${rows.length} rows, by ${titles[0]}</summary>${table}</details>\n`
    : table;
}
