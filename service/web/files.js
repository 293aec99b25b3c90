// Translating a file, and offering the result to save.

import { post } from "./api.js";
import { byId, element, showWarnings } from "./dom.js";
import { latest } from "./latest.js";

const [chooser, status] = ["file", "file-status"].map(byId);
const warnings = document.querySelector("#file-job .warnings");
let address; // of the last result

export function offerFormats(suffixes) {
  chooser.accept = suffixes.join(",");
}

export function startFiles(pair) {
  const translate = latest(document.querySelector("#file-job .error"), async (signal) => {
    const [file] = chooser.files;
    const form = new FormData();
    for (const [name, value] of Object.entries({ file, ...pair.fields })) form.append(name, value);
    chooser.value = ""; // so that the same file can be chosen again
    status.textContent = `Translating ${file.name}…`;
    showWarnings(warnings, []);
    try {
      offer(await post("v1/translate/file", form, signal));
    } catch (error) {
      if (!signal.aborted) status.textContent = "";
      throw error;
    }
  });
  byId("choose-file").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", translate);
}

function offer(result) {
  URL.revokeObjectURL(address);
  address = URL.createObjectURL(new Blob([result.content], { type: "application/octet-stream" }));
  status.replaceChildren("Translated: ", element("a", { href: address, download: result.name }, result.name));
  showWarnings(warnings, result.warnings);
}
