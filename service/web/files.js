// Translating a file, and offering the result to save.

import { stream } from "./api.js";
import { byId, element, showWarnings } from "./dom.js";
import { latest } from "./latest.js";

const [chooser, status, progress] = ["file", "file-status", "file-progress"].map(byId);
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
    progress.removeAttribute("value"); // until the server has read the file
    progress.hidden = false;
    try {
      offer(await follow(stream("v1/translate/file/stream", form, signal)));
    } catch (error) {
      if (!signal.aborted) status.textContent = "";
      throw error;
    } finally {
      if (!signal.aborted) progress.hidden = true;
    }
  });
  byId("choose-file").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", translate);
}

/** Shows the progress that comes before the result. */
async function follow(batches) {
  for await (const batch of batches) {
    const line = batch.at(-1);
    if ("content" in line) return line;
    progress.value = line.done / (line.total || 1);
  }
  throw new Error("The translation stopped before its end.");
}

function offer(result) {
  URL.revokeObjectURL(address);
  address = URL.createObjectURL(new Blob([result.content], { type: "application/octet-stream" }));
  status.replaceChildren("Translated: ", element("a", { href: address, download: result.name }, result.name));
  showWarnings(warnings, result.warnings);
}
