// The gallery: filters, sorting and cards.
"use strict";

const [MAIN_EMOTIONS] = EMOTION_FACETS;
const FILTER_KEYS = ["words", ...FACETS.map((facet) => facet.key)];
// Scripts written without spaces, in which a word may start anywhere.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;

const ORDERS = [
  { value: "", name: "Best match" },
  { value: "name", name: "Name" },
  ...(REPORT.disagreement
    ? [
        { value: "divided", name: "Most divided", score: (row) => REPORT.disagreement[row] ?? -1 },
        { value: "agreed", name: "Most agreed", score: (row) => -(REPORT.disagreement[row] ?? 9) },
      ]
    : []),
  ...(REPORT.novelty
    ? [{ value: "novel", name: "Least like training", score: (row) => REPORT.novelty[row] ?? -1 }]
    : []),
  ...FACETS.flatMap((facet) =>
    facet.names.map((name, column) => ({
      value: `${facet.key}.${column}`,
      name: facet === TOPICS ? `Topic ${name}` : `Most ${name}`,
      group: facet.title,
      score: (row) => shareOf(facet, row, column),
    })),
  ),
];

/** Lower case without accents, with a space before each word and each symbol. */
const spaced = (text) =>
  ` ${text}`
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\ufe0f]/g, "")
    .replace(/\p{So}/gu, " $& ")
    .replace(/[^\p{L}\p{M}\p{N}\p{So}]+/gu, " ");

let searchable;
/** The rows in which each typed word begins a word of the name, the text or the subjects. */
function rowsWith(typed) {
  if (!typed.trim()) return ALL_ROWS;
  const words = spaced(typed).split(" ").filter(Boolean);
  const needles = words.map((word) => (UNSPACED.test(word) ? word : ` ${word}`));
  searchable ??= ALL_ROWS.map((row) =>
    spaced(`${REPORT.ids[row]} ${REPORT.texts[row]} ${REPORT.subjects[row]}`),
  );
  if (!needles.length) return [];
  return ALL_ROWS.filter((row) => needles.every((needle) => searchable[row].includes(needle)));
}

function chosenFilters(state) {
  return FACETS.map((facet) => ({
    facet,
    column: positionIn(facet.names, state[facet.key]),
  })).filter(({ column }) => column >= 0);
}

const passing = (rows, filters) =>
  rows.filter((row) => filters.every(({ facet, column }) => facet.strongest[row] === column));

function inOrder(rows, filters, sort) {
  if (sort === "name") {
    const { compare } = new Intl.Collator("en", { numeric: true });
    return rows.slice().sort((a, b) => compare(REPORT.ids[a], REPORT.ids[b]));
  }
  const match = (row) =>
    filters.reduce((product, { facet, column }) => product * shareOf(facet, row, column), 1);
  return sortedBy(rows, ORDERS.find((order) => order.value === sort)?.score ?? match);
}

function card(row) {
  const facet = EMOTION_FACETS.find((facet) => facet.strongest[row] >= 0);
  const column = facet?.strongest[row];
  const caption = (REPORT.thumbnails[row] && REPORT.texts[row].slice(0, 120)) || REPORT.ids[row];
  const topic = TOPICS?.names[TOPICS.strongest[row]];
  return element(
    "button.card",
    { type: "button", "data-row": row, onclick: () => change({ open: row }) },
    picture(row, "eager"),
    facet ? stackedBar(facet, sharesOf(facet, row)) : element("span.stack"),
    element(
      "span.verdict",
      {},
      facet && swatch(facet.colours[column]),
      element("span.clip", {}, facet?.names[column] ?? topic ?? "Nothing known"),
      facet && element("span.figure", {}, percent(shareOf(facet, row, column))),
    ),
    element("span.name.clip", { title: REPORT.ids[row], dir: "auto" }, caption),
  );
}

function menu(key, label, options) {
  const select = element("select", {
    id: `choose-${key}`,
    onchange: () => change({ [key]: select.value }),
  });
  for (const { value, name, group } of options) {
    if (group && select.lastChild?.label !== group) {
      select.append(element("optgroup", { label: group }));
    }
    (group ? select.lastChild : select).append(element("option", { value }, name));
  }
  return element("label", {}, element("span", {}, label), select);
}

function buildGallery() {
  const places = [
    "names",
    REPORT.texts.some(Boolean) && "text",
    REPORT.subjects.some(Boolean) && "subjects",
  ];
  const words = element("input", {
    id: "choose-words",
    type: "search",
    placeholder: `Search ${new Intl.ListFormat("en").format(places.filter(Boolean))}`,
    oninput: () => change({ words: words.value }, { replace: true }),
  });
  const menus = FACETS.filter((facet) => facet !== MAIN_EMOTIONS).map((facet) =>
    menu(facet.key, facet.label, [
      { value: "", name: "Any" },
      ...facet.names.map((name, value) => ({ value, name })),
    ]),
  );
  byId("controls").append(
    element("label.words", {}, element("span", {}, "Words"), words),
    ...menus,
    menu("sort", "Sort by", ORDERS),
  );
  byId("clear").onclick = () => {
    change(Object.fromEntries(FILTER_KEYS.map((key) => [key, ""])));
    words.focus();
  };
  if (MAIN_EMOTIONS) {
    byId("overview").append(stackedBar(MAIN_EMOTIONS, MAIN_EMOTIONS.means));
    byId("chips").append(...MAIN_EMOTIONS.names.map(chip));
  }
}

function chip(name, column) {
  const { key, colours } = MAIN_EMOTIONS;
  const toggle = () => change({ [key]: currentState()[key] === `${column}` ? "" : column });
  return element(
    "button.chip",
    { type: "button", title: `Strongest emotion: ${name}`, onclick: toggle },
    swatch(colours[column]),
    element("span.clip", {}, name),
    element("span.figure"),
  );
}

/** Each chip counts what it would show, given the other filters. */
function updateChips(rows, filters) {
  const counts = MAIN_EMOTIONS.names.map(() => 0);
  const others = filters.filter(({ facet }) => facet !== MAIN_EMOTIONS);
  for (const row of passing(rows, others)) {
    if (MAIN_EMOTIONS.strongest[row] >= 0) counts[MAIN_EMOTIONS.strongest[row]]++;
  }
  const chosen = filters.find(({ facet }) => facet === MAIN_EMOTIONS)?.column;
  [...byId("chips").children].forEach((node, column) => {
    node.setAttribute("aria-pressed", column === chosen);
    node.lastChild.textContent = number(counts[column]);
  });
}

const grid = new Grid(byId("grid"), card);
let shownQuery;

function showGallery(state) {
  const keys = [...FILTER_KEYS, "sort"];
  const query = JSON.stringify(keys.map((key) => state[key]));
  if (query === shownQuery) return grid.layOut();
  shownQuery = query;
  for (const key of keys) {
    const control = byId(`choose-${key}`);
    if (control && control.value !== (state[key] ?? "")) control.value = state[key] ?? "";
  }
  const filters = chosenFilters(state);
  const worded = rowsWith(state.words ?? "");
  const rows = inOrder(passing(worded, filters), filters, state.sort);
  const filtered = Boolean(filters.length || state.words);
  if (MAIN_EMOTIONS) updateChips(worded, filters);
  const tally = `${filtered ? `${number(rows.length)} of ` : ""}${counted(ALL_ROWS.length)}`;
  byId("count").textContent = rows.length ? tally : "Nothing matches.";
  byId("clear").hidden = !filtered;
  scrollTo(0, Math.min(scrollY, byId("gallery").offsetTop));
  grid.show(rows);
}
