// Which pages a report has, and showing the one that the address names.
"use strict";

const PAGES = [
  { key: "gallery", name: "Gallery", build: buildGallery },
  MAIN_EMOTIONS && {
    key: "emotions",
    name: "Emotions",
    build: (node) => node.append(...EMOTION_FACETS.map(panels)),
  },
  TOPICS && { key: "topics", name: "Topics", build: (node) => node.append(panels(TOPICS)) },
  TOPICS &&
    MAIN_EMOTIONS && {
      key: "map",
      name: "Map",
      build: (node) => node.append(...EMOTION_FACETS.map(topicEmotionMap).reverse()),
    },
].filter(Boolean);

let shownPage;

function render() {
  const state = currentState();
  const page = PAGES.find(({ key }) => key === state.page) ?? PAGES[0];
  if (page !== shownPage) {
    for (const { key, tab } of PAGES) {
      byId(key).hidden = key !== page.key;
      tab.setAttribute("aria-current", key === page.key ? "page" : "false");
    }
    if (!page.built) page.build(byId(page.key));
    page.built = true;
    if (shownPage) page.tab.focus({ preventScroll: true }); // What had the focus is now hidden.
    scrollTo(0, 0);
    shownPage = page;
  }
  if (page.key === "gallery") showGallery(state);
  showDetail(positionIn(ALL_ROWS, state.open));
}

document.title = `${REPORT.title} · jaxemo`;
byId("title").textContent = REPORT.title;
byId("subtitle").textContent = REPORT.subtitle;
for (const page of PAGES) {
  page.tab = element("a", { href: addressOf({ page: page.key }) }, page.name);
  byId("tabs").append(page.tab);
}
addEventListener("hashchange", render);
addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select");
  if (event.key === "/" && !typing && !dialog.open && shownPage.key === "gallery") {
    event.preventDefault();
    byId("choose-words").focus();
  }
});
render();
