// The pages that sum a collection up: emotions, topics, and the map of one against the other.
"use strict";

const SHOWN_PICTURES = 6;

/** The rows with most of one topic or emotion, images first and each image once. */
function typicalRows(facet, column) {
  const typical = facet.means[column];
  const candidates = ALL_ROWS.filter((row) => shareOf(facet, row, column) >= (typical || 1));
  const score = (row) => shareOf(facet, row, column) + Boolean(REPORT.thumbnails[row]);
  const chosen = new Map();
  for (const row of sortedBy(candidates, score)) {
    const content = REPORT.thumbnails[row] || REPORT.texts[row] || row;
    if (!chosen.has(content)) chosen.set(content, row);
    if (chosen.size === SHOWN_PICTURES) break;
  }
  return [...chosen.values()];
}

function meanShares(facet, rows) {
  const known = rows.filter((row) => facet.strongest[row] >= 0);
  const total = (column) => known.reduce((sum, row) => sum + shareOf(facet, row, column), 0);
  return facet.names.map((_, column) => total(column) / Math.max(known.length, 1));
}

function panel(facet, column) {
  const rows = facet.groups[column];
  const words = facet.words?.[column] ?? [];
  const pictures = typicalRows(facet, column).map((row) =>
    element(
      "button.tile",
      { type: "button", "aria-label": REPORT.ids[row], onclick: () => change({ open: row }) },
      picture(row),
      element("span.badge", {}, percent(shareOf(facet, row, column))),
    ),
  );
  const link = rows.length
    ? element("a", { href: addressOf({ [facet.key]: column }) }, counted(rows.length))
    : `no ${REPORT.noun}`;
  return element(
    "article.panel",
    {},
    element(
      "h3",
      {},
      facet.colours && swatch(facet.colours[column]),
      element("span.clip", { title: facet.names[column] }, facet.names[column]),
    ),
    element("p.note", {}, `${percent(facet.means[column])} on average · strongest in `, link),
    words.length > 0 &&
      element(
        "ul.word-list",
        {},
        words.map((word) => element("li", { dir: "auto" }, word)),
      ),
    element("div.tiles", {}, pictures),
    facet === TOPICS &&
      MAIN_EMOTIONS &&
      rows.length > 0 &&
      stackedBar(MAIN_EMOTIONS, meanShares(MAIN_EMOTIONS, rows)),
  );
}

const legend = (facet) =>
  element(
    "ul.legend",
    {},
    facet.names.map((name, i) => element("li", {}, swatch(facet.colours[i]), name)),
  );

function panels(facet) {
  return element(
    "section",
    {},
    element("h2", {}, facet.title),
    element("p.note", {}, facet.note),
    facet === TOPICS && MAIN_EMOTIONS && legend(MAIN_EMOTIONS),
    element(
      "div.panels",
      {},
      facet.names.map((_, column) => panel(facet, column)),
    ),
  );
}

function mapLine(facet, topic) {
  const counts = facet.names.map(() => 0);
  const rows = TOPICS.groups[topic].filter((row) => facet.strongest[row] >= 0);
  for (const row of rows) counts[facet.strongest[row]]++;
  const cells = counts.map((count, column) => {
    if (!count) return element("td");
    const share = count / rows.length;
    const label = `${TOPICS.names[topic]}, ${facet.names[column]}: ${counted(count)}`;
    const [pale, deep] = REPORT.scale;
    const style = {
      background: `color-mix(in srgb, ${deep} ${100 * share}%, ${pale})`,
      color: share > 0.68 ? "white" : "black",
    };
    const href = addressOf({ topic, [facet.key]: column });
    const title = `${label} (${percent(share)} of the topic)`;
    return element("td", {}, element("a", { href, style, title, "aria-label": label }, number(count)));
  });
  const name = element("a.clip", { href: addressOf({ topic }) }, TOPICS.names[topic]);
  return element("tr", {}, element("th", { scope: "row" }, name), cells);
}

function topicEmotionMap(facet) {
  const heads = facet.names.map((name, i) =>
    element(
      "th",
      { scope: "col", title: name, style: { borderColor: facet.colours[i] } },
      element("span.clip", {}, name),
    ),
  );
  const note =
    `Each ${REPORT.noun} counts once, under its strongest topic and emotion. ` +
    "A darker cell holds more of its topic. Choose a cell to see what is in it.";
  const lines = TOPICS.names.map((_, topic) => mapLine(facet, topic));
  return element(
    "section",
    {},
    element("h2", {}, `Topics × ${facet.title.toLowerCase()}`),
    element("p.note", {}, note),
    element(
      "div.scroller",
      {},
      element(
        "table.map",
        { "data-facet": facet.key },
        element("thead", {}, element("tr", {}, element("td"), heads)),
        element("tbody", {}, lines),
      ),
    ),
  );
}
