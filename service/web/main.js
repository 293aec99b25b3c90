// Starts the page: asks for a key if the server has keys, and tells the panels what is installed.

import { get, saveKey } from "./api.js";
import "./bleu.js";
import { byId } from "./dom.js";
import { offerFormats } from "./files.js";
import { latest } from "./latest.js";
import "./lips.js";
import { rescorePair } from "./rescore.js";
import { startTabs } from "./tabs.js";
import { translatePair } from "./translate.js";

const keyForm = byId("key-form");

const connect = latest(byId("start-error"), async (signal) => {
  const settings = await get("frontend/settings", signal);
  offerFormats(settings.supportedFilesFormat);
  const { models } = await get("v1/models", signal).catch((error) => {
    if (settings.keyRequired) askForKey();
    throw error;
  });
  for (const pair of [translatePair, rescorePair]) pair.offer(models);
  byId("change-key").hidden = !settings.keyRequired;
  if (keyForm.contains(document.activeElement)) document.querySelector("[role=tab][aria-selected=true]").focus();
  keyForm.hidden = true;
});

function askForKey() {
  keyForm.hidden = false;
  byId("key").focus();
}

byId("change-key").addEventListener("click", askForKey);
keyForm.addEventListener("submit", (event) => {
  event.preventDefault();
  saveKey(byId("key").value.trim());
  connect();
});

startTabs();
connect();
