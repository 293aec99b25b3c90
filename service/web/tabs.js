// The tabs, which follow the address's fragment and the arrow keys.

import { byId } from "./dom.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const panelOf = (tab) => byId(tab.getAttribute("aria-controls"));

export function startTabs() {
  for (const [index, tab] of tabs.entries()) {
    tab.addEventListener("click", () => choose(tab));
    tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined || event.altKey) return;
      event.preventDefault();
      choose(tabs.at(next % tabs.length));
    });
  }
  addEventListener("hashchange", followAddress);
  followAddress();
}

function choose(tab) {
  history.replaceState(null, "", `#${panelOf(tab).id}`);
  followAddress();
  tab.focus();
}

function followAddress() {
  const chosen = tabs.find((tab) => `#${panelOf(tab).id}` === location.hash) ?? tabs[0];
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    panelOf(tab).hidden = tab !== chosen;
  }
  panelOf(chosen).dispatchEvent(new Event("shown"));
}
