// Translating as one types. A short text comes with its alternatives and alignment; a long one comes part by part.

import { showAlternatives } from "./alternatives.js";
import { post, stream } from "./api.js";
import { byId, showWarnings } from "./dom.js";
import { startFiles } from "./files.js";
import { showAlignments } from "./heat-map.js";
import { latest, pause } from "./latest.js";
import { languageName, Pair } from "./pair.js";

const TYPING_PAUSE_MS = 150;
const SHORT_CHARACTERS = 600;
const N_BEST = 5;

const [input, output, progress, copy] = ["text", "translation", "progress", "copy"].map(byId);
const warnings = document.querySelector("#text-job .warnings");
export const translatePair = new Pair(document.querySelector("#translate .pair"), { canDetect: true });

const translate = latest(document.querySelector("#text-job .error"), async (signal) => {
  const [text, fields] = [input.value, translatePair.fields];
  byId("count").textContent = text ? `${text.length.toLocaleString("en")} characters` : "";
  if (!text.trim() || !fields) return clear();
  output.ariaBusy = true;
  await pause(TYPING_PAUSE_MS, signal);
  const request = { ...fields, text, format: byId("is-html").checked ? "html" : "text" };
  const isShort = text.length <= SHORT_CHARACTERS && request.format === "text";
  const start = performance.now();
  output.lang = fields.target;
  try {
    finish(await (isShort ? withDetails : partByPart)(request, signal), performance.now() - start);
  } catch (error) {
    if (!signal.aborted) clear(); // the translation of an earlier text must not pass for this one's
    throw error;
  }
});

async function withDetails(request, signal) {
  const { model, translations } = await post("v1/translate", { ...request, n_best: N_BEST, alignments: true }, signal);
  const [translation] = translations;
  output.textContent = translation.text;
  showAlternatives(translation.alternatives, (text) => (output.textContent = text));
  showAlignments(translation.alignments);
  byId("details").hidden = !translation.alignments.length && translation.alternatives.length < 2;
  return [{ ...translation, model }];
}

async function partByPart(request, signal) {
  byId("details").hidden = true;
  const earlier = output.textContent.length;
  let parts = [];
  let unshown = "";
  let hasBegun = false;
  for await (const batch of stream("v1/translate/stream", request, signal)) {
    parts = parts.concat(batch);
    unshown += batch.map((part) => part.text).join("");
    const { done, total } = batch.at(-1);
    Object.assign(progress, { hidden: false, value: done / (total || 1) });
    // The earlier translation stays until this one is as long, so that an edit does not lose the reader's place.
    if (!hasBegun && unshown.length < earlier && done < total) continue;
    if (hasBegun) output.append(unshown);
    else output.textContent = unshown;
    [hasBegun, unshown] = [true, ""];
  }
  if (parts.at(-1)?.done !== parts.at(-1)?.total) throw new Error("The translation stopped before its end.");
  return parts;
}

function finish(parts, milliseconds) {
  const { model, detected, via } = parts[0] ?? {};
  const language = detected?.confidence ? detected.language : undefined;
  const facts = [
    language && `${languageName(language)} detected`,
    via && `through ${languageName(via)}`,
    model && `${model} · ${Math.round(milliseconds).toLocaleString("en")} ms`,
  ];
  byId("summary").textContent = facts.filter(Boolean).join(" · ");
  showWarnings(warnings, parts.flatMap((part) => part.warnings ?? []));
  translatePair.detected = language;
  output.ariaBusy = false;
  progress.hidden = true;
  copy.hidden = !parts.length || !navigator.clipboard; // plain HTTP has no clipboard, beyond localhost
  copy.textContent = "Copy";
}

function clear() {
  output.textContent = "";
  byId("details").hidden = true;
  finish([], 0);
}

input.addEventListener("input", translate);
byId("is-html").addEventListener("change", translate);
translatePair.addEventListener("change", translate);
translatePair.addEventListener("swap", () => {
  if (output.textContent && output.ariaBusy !== "true") input.value = output.textContent;
});
copy.addEventListener("click", async () => {
  await navigator.clipboard.writeText(output.textContent);
  copy.textContent = "Copied";
});
startFiles(translatePair);
