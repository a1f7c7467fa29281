"use strict";
// Corpus text only ever becomes text nodes and attribute values.

const PAGE = 60, MOST_LINKS = 12;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const details = byId("details").textContent.split("\n"); // each is parsed when it is opened
const slots = data.slots.map(([kind, text, anchor, fillers]) => ({ kind, text, anchor, fillers }));
const rows = data.rows.map(([id, level, numbers, glosses, count, documents, dp, whole, support, parents, parts, family, under, example], rank) => (
  { id, level, slots: numbers.map((n, k) => ({ ...slots[n], text: glosses[k] || slots[n].text })), count, documents, dp, whole, support, parents, parts, family, under, example, rank }
));
const rowOf = new Map(rows.map((row) => [row.id, row]));
const [list, entry, search] = ["list", "entry", "search"].map(byId);
const number = (n) => n.toLocaleString("en");
const folded = (text) => text.normalize("NFC").toLowerCase().replaceAll("’", "'");
const label = (slot) => slot.kind === "words" ? slot.text.slice(1, -1).replace(/\\(.)/g, "$1") : slot.text;
const collator = new Intl.Collator();
const orders = {
  rank: () => 0,
  count: (a, b) => b.count - a.count,
  documents: (a, b) => b.documents - a.documents,
  uneven: (a, b) => (b.dp ?? -1) - (a.dp ?? -1),
  length: (a, b) => b.slots.length - a.slots.length,
  text: (a, b) => collator.compare(textOf(a), textOf(b)),
};
let found = [], current;

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function textOf(row) {
  return row.text ??= folded(`${row.slots.map(label).join(" ")} ${row.example} ${row.id}`);
}

function chip(slot, linked) {
  const attributes = { class: `slot ${slot.kind}`, dir: "auto" };
  return linked && slot.anchor ? make("a", { ...attributes, href: `#${slot.anchor}` }, label(slot)) : make("span", attributes, label(slot));
}

const chips = (row, linked) => make("span", { class: "slots" }, row.slots.map((slot) => chip(slot, linked)));
const bar = (name, share, figure) => make("div", { class: "bar", style: `--share:${100 * share}%` }, make("span", { dir: "auto" }, name), make("small", {}, figure));
const part = (title, ...children) => children.flat().some(Boolean) ? [make("h3", {}, title), ...children.flat()] : [];

function filter() {
  const terms = folded(search.value).split(/\s+/).filter(Boolean), level = byId("level").value;
  const fitting = new Set(rows.filter((row) => (!level || row.level === level) && terms.every((term) => textOf(row).includes(term))));
  found = [...fitting].filter((row) => byId("variants").checked || row.under === row.rank || !fitting.has(rows[row.under]));
  found.sort(orders[byId("order").value]);
  byId("found").value = `${number(found.length)} of ${number(rows.length)}`;
  list.replaceChildren();
  list.scrollTop = 0;
  extend();
}

function extend() {
  list.append(...found.slice(list.children.length, list.children.length + PAGE).map((row) => make("li", {},
    make("a", { href: `#${row.id}`, tabindex: -1 }, chips(row), make("small", {}, number(row.count)), row.example && make("small", { dir: "auto" }, row.example)))));
  mark();
}

// One link of the list is a tab stop, and the arrow keys move among them.
function mark() {
  const links = [...list.querySelectorAll("a")], own = links[found.indexOf(current)];
  for (const link of links) {
    link.tabIndex = link === (own ?? links[0]) ? 0 : -1;
    if (link === own) link.setAttribute("aria-current", "true"); else link.removeAttribute("aria-current");
  }
}

function fillerColumn(slot, [types, ...cells]) {
  const bars = cells.flatMap((cell, k) => k % 2 ? [] : bar(cell, cells[k + 1] / 100, cells[k + 1] ? `${cells[k + 1]}%` : "<1%"));
  return make("div", { class: slot.kind === "words" ? "" : "open" }, chip(slot, true), slot.kind !== "words" && [...bars, make("small", {}, `${number(types)} different`)]);
}

function example(row, [document, left, ...rest]) {
  const marks = rest.slice(0, -1).flatMap((text, k) => [text.match(/^ */)[0], make("mark", { class: row.slots[k].kind }, text.trim())]);
  return make("p", { class: "example", dir: "auto" }, left, marks, rest.at(-1), " ", make("small", {}, make("bdi", {}, data.documents[document])));
}

function spread(rates) {
  const columns = [], strip = [];
  data.ways.forEach(([field, labels], way) => {
    const most = Math.max(...rates[way]) || 1;
    if (field) {
      columns.push(make("div", {}, make("b", {}, field), labels.map((name, k) => bar(name, rates[way][k] / most, String(rates[way][k])))));
      return;
    }
    strip.push(
      make("div", { class: "strip", role: "img", "aria-label": "Rates over the documents, in their order" },
        labels.map((name, k) => make("i", { style: `height:${100 * rates[way][k] / most}%`, title: `${name}: ${rates[way][k]}` }))),
      make("div", { class: "ends faint" }, make("span", {}, labels[0].split(" to ")[0]), make("span", {}, labels.at(-1).split(" to ").at(-1))));
  });
  return [...strip, columns.length > 0 && make("div", { class: "columns wide" }, columns)];
}

function links(title, others) {
  const items = (some) => make("ul", { class: "links" }, some.map((row) => make("li", {}, make("a", { href: `#${row.id}` }, chips(row), " ", make("small", {}, number(row.count))))));
  const sorted = [...new Set(others)].sort(orders.count), rest = sorted.slice(MOST_LINKS);
  const more = rest.length > 0 && make("details", {}, make("summary", {}, `${number(rest.length)} more`));
  if (more) more.addEventListener("toggle", () => more.append(items(rest)), { once: true });
  return part(title, sorted.length > 0 && items(sorted.slice(0, MOST_LINKS)), more);
}

function show(row) {
  current = row;
  const [fillers, examples, ...rates] = JSON.parse(details[row.rank]);
  const figure = (value, name) => make("div", {}, make("b", {}, value), make("small", {}, name));
  entry.replaceChildren(...[
    make("a", { id: "back", href: "#constructions" }, "← All constructions"),
    make("h2", {}, chips(row, true)),
    make("div", { class: "faint" }, make("code", {}, `@${row.id}`), ` · ${row.level} · `, make("code", {}, `[${row.slots.map((slot) => slot.text).join(" — ")}]`)),
    make("div", { class: "figures" },
      figure(number(row.count), "constructs"),
      figure(`${number(row.documents)} of ${number(data.nDocuments)}`, "documents"),
      row.dp !== null && figure(row.dp.toFixed(2), "dispersion (DP)"),
      row.whole !== null && figure(`${Math.round(100 * row.whole)}%`, "are whole phrases"),
      row.support !== null && figure(`${Math.round(100 * row.support)}%`, "of resamples support it")),
    part("Examples", examples.map((cells) => example(row, cells))),
    part("Slots and their commonest fillers", row.count > 0 && row.slots.some((slot) => slot.kind !== "words")
      && make("div", { class: "columns" }, row.slots.map((slot, k) => fillerColumn(slot, fillers[k])))),
    part("Spread, in 10,000 tokens", row.count > 0 && spread(rates)),
    links("Near-duplicates", rows.filter((other) => other.under === row.under && other !== row)),
    links("Family", rows.filter((other) => other.family === row.family && other.under !== row.under)),
    links("Parents", row.parents.map((n) => rows[n])),
    links("Children", rows.filter((other) => other.parents.includes(row.rank))),
    links("Contains", row.parts.map((n) => rows[n])),
    links("Parts that can fill its slots", row.slots.flatMap((slot) => slot.fillers.map((n) => rows[n]))),
    links("Can be part of", rows.filter((other) => other.parts.includes(row.rank) || other.slots.some((slot) => slot.fillers.includes(row.rank)))),
  ].flat().filter(Boolean));
  entry.scrollTop = 0;
  mark();
}

function route() {
  const name = location.hash.slice(1), row = rowOf.get(name);
  const target = byId(name), section = target?.closest("section") ?? byId("constructions");
  for (const other of document.querySelectorAll("section")) other.hidden = other !== section;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${section.id}`) link.setAttribute("aria-current", "page"); else link.removeAttribute("aria-current");
  }
  byId("constructions").classList.toggle("open", Boolean(row));
  if (row || (!current && rows.length)) show(row ?? rows[0]);
  if (row) entry.focus();
  else if (target && target !== section) target.scrollIntoView({ block: "center" });
  else if (name === "constructions") list.querySelector("[tabindex='0']")?.focus();
}

function move(step) {
  const at = document.activeElement === search ? 0 : found.indexOf(current) + step;
  if (at < 0) search.focus();
  if (!found[at]) return;
  while (list.children.length <= at + 1 && list.children.length < found.length) extend();
  show(found[at]);
  list.children[at].firstChild.focus();
}

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], inList = list.contains(event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (step && (inList || event.target === search || event.target === document.body) && !byId("constructions").hidden) move(step);
  else if (event.key === "Escape" || (event.key === "/" && event.target !== search)) {
    history.replaceState(null, "", "#constructions");
    route();
    if (event.key === "/") search.select();
  } else if (event.key === "Enter" && inList && event.target.hash === location.hash) entry.focus();
  else return;
  event.preventDefault();
});
list.addEventListener("scroll", () => { if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) extend(); });
for (const id of ["search", "level", "order", "variants"]) byId(id).addEventListener("input", filter);
addEventListener("hashchange", route);
filter();
route();
