// Building the page. Strings only ever become text nodes or attribute values, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function table(headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const body = element("tbody");
  for (const cells of rows) body.append(row("td", cells));
  return element("table", { class: "figures" }, element("thead", {}, row("th", headings)), body);
}

/** Give a select its `[value, label]` options. Its choice stays if it can. */
export function setOptions(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

export function showWarnings(list, warnings) {
  list.replaceChildren();
  for (const message of new Set(warnings.map((warning) => warning.message))) list.append(element("li", {}, message));
}

/** A final line break starts no line. */
export const linesOf = (text) => text.replace(/\n$/, "").split("\n");
