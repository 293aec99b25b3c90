// The n-best list, with the words marked that the best translation does not have.

import { byId, element } from "./dom.js";

const wordsAndGaps = (text) => text.split(/([\p{L}\p{M}\p{N}]+)/u); // words are at the odd places

export function showAlternatives(alternatives, onChoice) {
  const bestWords = new Set(wordsAndGaps(alternatives[0].text));
  const buttons = alternatives.map(({ text, score }, rank) => {
    const marked = wordsAndGaps(text).map((part, place) =>
      place % 2 && !bestWords.has(part) ? element("mark", {}, part) : part,
    );
    const button = element(
      "button",
      { "aria-pressed": rank === 0 },
      element("span", { class: "text", dir: "auto" }, ...marked),
      element("span", { class: "score" }, score.toFixed(2)),
    );
    button.addEventListener("click", () => {
      for (const each of buttons) each.ariaPressed = each === button;
      onChoice(text);
    });
    return button;
  });
  byId("alternatives").replaceChildren(...buttons.map((button) => element("li", {}, button)));
}
