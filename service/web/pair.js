// The choice of two languages and a model. It sends "change", and before that "swap" if that button was pressed.

import { byId, setOptions } from "./dom.js";

const AUTO = "auto";
const names = new Intl.DisplayNames("en", { type: "language" });

export function languageName(code) {
  try {
    return names.of(code);
  } catch {
    return code; // a model's code need not be a standard one
  }
}

export class Pair extends EventTarget {
  #models = [];
  #canDetect;
  #source;
  #target;
  #model;
  #swap;
  #before; // the languages before a change
  #detected;

  constructor(bar, { canDetect = false } = {}) {
    super();
    bar.append(byId("pair").content.cloneNode(true));
    [this.#source, this.#swap, this.#target, this.#model] = bar.querySelectorAll("select, button");
    this.#canDetect = canDetect;
    bar.addEventListener("change", () => {
      // Choosing the other side's language is a wish to go the other way.
      const turns = this.#source.value === this.#target.value && this.#before.source !== AUTO;
      if (turns) this.#turn(this.#before);
      else this.#changed();
    });
    this.#swap.addEventListener("click", () => {
      this.dispatchEvent(new Event("swap"));
      this.#turn({ source: this.#detected ?? this.#source.value, target: this.#target.value });
    });
  }

  /** The fields of a request, or null until the server has named its models. */
  get fields() {
    if (!this.#target.value) return null;
    return { ...this.#before, ...(this.#model.value && { model: this.#model.value }) };
  }

  /** The language that the server found in the text, if it was asked to. */
  set detected(code) {
    this.#detected = code;
    this.#swap.disabled = this.#source.value === AUTO && (!code || code === this.#target.value);
  }

  offer(models) {
    const isFirst = !this.#target.value;
    this.#models = models;
    const pairs = models.flatMap((model) => model.languages);
    const options = [...new Set(pairs.flatMap(({ source, target }) => [source, target]))]
      .map((code) => [code, languageName(code)])
      .sort((one, other) => one[1].localeCompare(other[1]));
    setOptions(this.#source, this.#canDetect ? [[AUTO, "Detect"], ...options] : options);
    setOptions(this.#target, options);
    const first = pairs.find(({ source, target }) => source === "en" && target === "fr") ?? pairs[0];
    if (isFirst && first) [this.#source.value, this.#target.value] = [first.source, first.target];
    this.#changed();
  }

  #turn({ source, target }) {
    [this.#source.value, this.#target.value] = [target, source];
    this.#changed();
  }

  #changed() {
    const { source, target } = (this.#before = { source: this.#source.value, target: this.#target.value });
    const fits = (pair) => pair.target === target && (source === AUTO || pair.source === source);
    const able = this.#models.filter((model) => model.languages.some(fits));
    setOptions(this.#model, [["", "Automatic"], ...able.map(({ name, kind }) => [name, `${name} (${kind})`])]);
    this.detected = undefined;
    this.dispatchEvent(new Event("change"));
  }
}
