// Small pieces that every page is made of. Users' text reaches the page only through `element`,
// as text nodes and attribute values; nothing is ever parsed as HTML.
"use strict";

const byId = (id) => document.getElementById(id);
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const number = (count) => count.toLocaleString("en");
const counted = (count) => `${number(count)} ${REPORT.noun}${count === 1 ? "" : "s"}`;

const ALL_ROWS = REPORT.ids.map((_, row) => row);
// A facet gives each row shares over some names: a set of emotions, or the topics.
const FACETS = REPORT.facets;
const TOPICS = FACETS.find((facet) => facet.key === "topic");
const EMOTION_FACETS = FACETS.filter((facet) => facet !== TOPICS);

const shareOf = (facet, row, column) =>
  facet.shares[row * facet.names.length + column] / REPORT.precision;
const sharesOf = (facet, row) => facet.names.map((_, column) => shareOf(facet, row, column));

/** For each name of a facet: its mean share, and the rows in which it is the strongest. */
function summarize(facet) {
  const groups = facet.names.map(() => []);
  const totals = facet.names.map(() => 0);
  const known = ALL_ROWS.filter((row) => facet.strongest[row] >= 0);
  for (const row of known) {
    groups[facet.strongest[row]].push(row);
    for (let i = 0; i < totals.length; i++) totals[i] += shareOf(facet, row, i);
  }
  return { groups, means: totals.map((total) => total / Math.max(known.length, 1)) };
}
for (const facet of FACETS) Object.assign(facet, summarize(facet));

function sortedBy(rows, score) {
  const scores = new Float64Array(ALL_ROWS.length);
  for (const row of rows) scores[row] = score(row);
  return rows.slice().sort((a, b) => scores[b] - scores[a]);
}

/** `element("p.note", {title}, "text", child)`. Children that are false or null are left out. */
function element(kind, { style, ...attributes } = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  Object.assign(node.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const swatch = (colour) => element("span.swatch", { style: { background: colour } });

function stackedBar(facet, shares) {
  const label = facet.names.map((name, i) => `${name} ${percent(shares[i])}`);
  const parts = shares.map(
    (share, i) =>
      share > 0.004 &&
      element("span", {
        title: label[i],
        style: { flexGrow: 100 * share, background: facet.colours[i] },
      }),
  );
  return element("span.stack", { role: "img", "aria-label": label.join(", ") }, parts);
}

/** Labelled bars from [{name, share, colour}]. */
function barList(entries) {
  const longest = Math.max(...entries.map((entry) => entry.share), 0.01);
  const bar = ({ share, colour }) =>
    element("span", { style: { width: `${(100 * share) / longest}%`, background: colour } });
  const rows = entries.map((entry) =>
    element(
      "li",
      {},
      element("span.clip", { title: entry.name, dir: "auto" }, entry.name),
      element("span.track", {}, bar(entry)),
      element("span.figure", {}, percent(entry.share)),
    ),
  );
  return element("ul.bars", {}, rows);
}

function thumbnail(name, loading = "lazy") {
  return element("img", { loading, decoding: "async", alt: "", src: `thumbnails/${name}.jpg` });
}

/** A row's image, or in its place the start of its text. */
function picture(row, loading) {
  const name = REPORT.thumbnails[row];
  if (name) return element("span.picture", {}, thumbnail(name, loading));
  const text = REPORT.texts[row].slice(0, 240) || "No image";
  return element("span.picture.quote", { dir: "auto" }, text);
}
