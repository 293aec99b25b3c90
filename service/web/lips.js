// Asks the `lips` forest how a mouth moves for some phonemes, and plays its frames.

import { post } from "./api.js";
import { byId, showWarnings } from "./dom.js";
import { onSubmit } from "./latest.js";
import { drawMouth } from "./mouth.js";
import { pronounce } from "./pronounce.js";

const SILENCE = Array(6).fill("SIL");
const SLOW_SPEED = 0.3;

const form = document.querySelector("#lips form");
const slider = byId("frame");
let clip; // { phonemes, columns, frameRate }, with a phoneme for each frame
let animation;

onSubmit(form, async (signal) => {
  const spoken = form.phonemes.value.toUpperCase().match(/[A-Z]+/g) ?? [];
  const phonemes = [...SILENCE, ...spoken.flatMap(held), ...SILENCE];
  const answer = await post("v1/spatiotemporal/predict", { model: "lips", sequences: [{ phoneme: phonemes }] }, signal);
  showWarnings(form.querySelector(".warnings"), answer.warnings);
  clip = { phonemes, columns: answer.sequences[0], frameRate: answer.frame_rate };
  slider.max = phonemes.length - 1;
  play();
});

/** A vowel lasts longer than a consonant. */
function held(phoneme) {
  return Array(/^[AEIOU]/.test(phoneme) ? 4 : 2).fill(phoneme);
}

function play() {
  const framesPerMs = (clip.frameRate * (form.slowly.checked ? SLOW_SPEED : 1)) / 1000;
  const [start, last] = [performance.now(), clip.phonemes.length - 1];
  const step = () => {
    const time = Math.min((performance.now() - start) * framesPerMs, last);
    show(time);
    if (time < last) animation = requestAnimationFrame(step);
  };
  cancelAnimationFrame(animation);
  step();
}

/** `time` counts frames, and may fall between two. */
function show(time) {
  const [before, after] = [Math.floor(time), Math.ceil(time)];
  const between = (values) => values[before] + (time - before) * (values[after] - values[before]);
  drawMouth((point) => [between(clip.columns[`${point}_x`]), -between(clip.columns[`${point}_y`])]);
  slider.value = before;
  byId("phoneme").textContent = slider.ariaValueText = clip.phonemes[before];
}

function spell() {
  form.phonemes.value = pronounce(form.words.value);
}

slider.addEventListener("input", () => {
  cancelAnimationFrame(animation);
  show(slider.valueAsNumber);
});
form.words.addEventListener("input", spell);
byId("lips").addEventListener("shown", () => clip || form.requestSubmit());
spell();
