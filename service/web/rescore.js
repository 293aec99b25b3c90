// Ranking candidate translations of one sentence.

import { post } from "./api.js";
import { byId, linesOf, table } from "./dom.js";
import { onSubmit } from "./latest.js";
import { Pair } from "./pair.js";

const form = document.querySelector("#rescore form");
export const rescorePair = new Pair(document.querySelector("#rescore .pair"));

onSubmit(form, async (signal) => {
  byId("ranking").replaceChildren();
  const candidates = linesOf(form.candidates.value).filter((line) => line.trim()).map(candidate);
  const request = { ...rescorePair.fields, segments: [{ text: form.sentence.value, candidates }] };
  const ranked = (await post("v1/rescore", request, signal)).segments[0].candidates;
  const features = Object.keys(ranked[0]?.features ?? {});
  const parts = features.length > 1 ? features : []; // a lone feature is the score
  const rows = ranked.map((each) => [
    each.text,
    ...[...parts.map((name) => each.features[name]), each.score].map((value) => value.toFixed(2)),
  ]);
  const headings = ["Candidate", ...parts.map((name) => (name === "score" ? "Yours" : name)), "Score"];
  byId("ranking").append(table(headings, rows));
});

function candidate(line) {
  const [text, ...rest] = line.split("|||").map((part) => part.trim());
  if (!rest.length) return { text };
  const score = Number(rest.join(" ") || NaN);
  if (!Number.isFinite(score)) throw new Error(`What follows ||| should be one number, such as -1.5, in: ${line}`);
  return { text, score };
}
