// One image or post: its distribution, and what the prediction rests on.
"use strict";

const dialog = byId("detail");
const SHOWN_TOPICS = 4;
// Explanations come in files of their own, as scripts, because a page on disk may not fetch.
const explanationFiles = new Map();
let openRow = -1;

function receiveExplanations(file, content) {
  explanationFiles.get(file).resolve(content);
}

function explanationOf(row) {
  const file = Math.floor(row / REPORT.explanationsPerFile);
  if (!explanationFiles.has(file)) {
    const entry = {};
    entry.content = new Promise((resolve) => (entry.resolve = resolve));
    explanationFiles.set(file, entry);
    document.head.append(element("script", { src: `explanations/${file}.js` }));
  }
  return explanationFiles.get(file).content.then(({ rows, training }) => {
    const { weights, examples } = rows[row % REPORT.explanationsPerFile];
    return { weights, examples: examples.map(([key, share]) => ({ ...training[key], share })) };
  });
}

const block = (title, ...content) => element("section", {}, element("h3", {}, title), ...content);

function facetBlock(facet, row) {
  if (facet.strongest[row] < 0) return null;
  const entries = sharesOf(facet, row).map((share, i) => ({
    name: facet.names[i],
    colour: facet.colours?.[i],
    share,
  }));
  if (facet !== TOPICS) return block(facet.title, barList(entries));
  entries.sort((a, b) => b.share - a.share);
  return block(facet.title, barList(entries.slice(0, SHOWN_TOPICS)));
}

function measures(row) {
  const shown = [
    ["Disagreement", REPORT.disagreement?.[row], REPORT.meanings.disagreement],
    ["Novelty", REPORT.novelty?.[row], REPORT.meanings.novelty],
  ].filter(([, value]) => typeof value === "number");
  const tiles = shown.map(([name, value, meaning]) =>
    element(
      "div",
      {},
      element("dt", {}, name),
      element("dd", {}, element("b", {}, value.toFixed(2)), element("span.note", {}, meaning)),
    ),
  );
  return tiles.length > 0 && element("dl.measures", {}, tiles);
}

function trainingImage({ name, thumbnail: image, votes, share }) {
  const leading = votes
    .map((vote, i) => [vote, MAIN_EMOTIONS.names[i]])
    .filter(([vote]) => vote > 0)
    .sort((a, b) => b[0] - a[0])
    .slice(0, 2);
  return element(
    "li.example",
    {},
    image && element("span.picture", {}, thumbnail(image, "eager")),
    stackedBar(MAIN_EMOTIONS, votes),
    element(
      "span.verdict",
      {},
      element("span.clip", { title: name }, name),
      element("span.figure", { title: "Its share of the prediction" }, percent(share)),
    ),
    leading.map(([vote, emotion]) => element("span.name.clip", {}, `${percent(vote)} ${emotion}`)),
  );
}

async function addExplanation(row, extras) {
  const { weights, examples } = await explanationOf(row);
  if (weights.some(Boolean)) {
    const entries = weights.map((share, i) => ({ name: REPORT.views[i], share }));
    extras.prepend(block("View weights", barList(entries)));
  }
  if (examples.length) {
    const carried = examples.reduce((sum, { share }) => sum + share, 0);
    const note = `Together they carry ${percent(carried)} of it. The bars are their viewers' votes.`;
    extras.before(
      block(
        "Training images behind this prediction",
        element("p.note", {}, note),
        element("ul.examples", {}, examples.map(trainingImage)),
      ),
    );
  }
}

function showDetail(row) {
  if (row === openRow) return;
  openRow = row;
  if (row < 0) return dialog.close();
  const [image, text, subjects] = [REPORT.thumbnails[row], REPORT.texts[row], REPORT.subjects[row]];
  const facetBlocks = FACETS.map((facet) => facetBlock(facet, row)).filter(Boolean);
  const subject = element(
    "div.subject",
    {},
    image && element("span.whole", {}, thumbnail(image, "eager")),
    text && element("blockquote", { dir: "auto" }, text),
    subjects && element("p.note", {}, `Subjects suggested by SigLIP 2: ${subjects}`),
  );
  const side = element("div.side", {}, facetBlocks[0], measures(row));
  const extras = element("div.extras", {}, facetBlocks.slice(1));
  byId("detail-name").textContent = REPORT.ids[row];
  byId("detail-body").replaceChildren(element("div.sheet", {}, subject, side, extras));
  if (REPORT.explanationsPerFile) addExplanation(row, extras);

  const rows = byId("gallery").hidden ? [] : grid.rows;
  const place = rows.indexOf(row);
  byId("detail-place").textContent = place < 0 ? "" : `${number(place + 1)} / ${number(rows.length)}`;
  byId("previous").hidden = byId("next").hidden = place < 0;
  if (!dialog.open) dialog.showModal();
}

function stepDetail(step) {
  if (byId("next").hidden) return;
  const place = grid.rows.indexOf(openRow) + step;
  if (place in grid.rows) change({ open: grid.rows[place] }, { replace: true });
}

function closeDetail() {
  const place = byId("next").hidden ? -1 : grid.rows.indexOf(openRow);
  change({ open: "" }, { replace: true });
  if (place >= 0) grid.focus(place);
}

byId("previous").onclick = () => stepDetail(-1);
byId("next").onclick = () => stepDetail(1);
byId("close").onclick = closeDetail;
dialog.onclose = () => openRow >= 0 && !dialog.open && closeDetail();
dialog.onclick = (event) => event.target === dialog && closeDetail();
dialog.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.metaKey) stepDetail(step);
};
