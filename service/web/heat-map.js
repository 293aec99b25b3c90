// One sentence's alignment, as a table: a row for each word of the translation, a column for each word of the text.

import { byId, element, setOptions } from "./dom.js";

const choice = byId("sentence");

export function showAlignments(sentences) {
  byId("alignment").hidden = !sentences.length;
  if (!sentences.length) return;
  setOptions(choice, sentences.map(({ source }, index) => [`${index}`, source.map((word) => word.text).join(" ")]));
  choice.hidden = sentences.length < 2;
  choice.onchange = () => byId("heat-map").replaceChildren(heatMap(sentences[choice.selectedIndex]));
  choice.onchange();
}

function heatMap({ source, target, weights }) {
  const heading = (scope, word) => element("th", { scope }, element("span", {}, word.text));
  const rows = target.map((word, row) =>
    element("tr", {}, heading("row", word), ...source.map((from, column) => cell(word, from, weights[row][column]))),
  );
  const top = element("tr", {}, element("td"), ...source.map((word) => heading("col", word)));
  return element("table", {}, element("thead", {}, top), element("tbody", {}, ...rows));
}

function cell(word, from, weight) {
  const percent = `${Math.round(100 * weight)}%`;
  const made = element("td", { "aria-label": percent, title: `${from.text} → ${word.text}: ${percent}` });
  made.style.setProperty("--weight", percent);
  return made;
}
