// Scoring translations against references.

import { post } from "./api.js";
import { byId, element, linesOf, table } from "./dom.js";
import { onSubmit } from "./latest.js";

const form = document.querySelector("#bleu form");

onSubmit(form, async (signal) => {
  byId("report").replaceChildren();
  const [hypotheses, references] = [form.hypotheses, form.references].map((field) => linesOf(field.value));
  if (hypotheses.length !== references.length) {
    throw new Error(`The lines must pair up: translations have ${hypotheses.length}, references ${references.length}.`);
  }
  const segments = hypotheses.map((hypothesis, line) => ({ hypothesis, references: [references[line]] }));
  const options = { tokenize: form.tokenize.value, lowercase: form.lowercase.checked, chrf: true };
  show(await post("v1/bleu", { segments, ...options }, signal));
});

function show({ score, precisions, matches, totals, brevity_penalty, chrf, signature }) {
  const rows = precisions.map((precision, order) => [
    `${order + 1}-grams`,
    `${matches[order]} of ${totals[order]}`,
    `${precision.toFixed(1)}%`,
  ]);
  byId("report").append(
    element("p", { class: "headline" }, element("strong", {}, score.toFixed(1)), " BLEU"),
    element("p", {}, `Brevity penalty ${brevity_penalty.toFixed(3)} · chrF ${chrf.score.toFixed(1)}`),
    table(["Runs", "Matches", "Precision"], rows),
    element("p", { class: "hint" }, element("code", {}, signature)),
  );
}
