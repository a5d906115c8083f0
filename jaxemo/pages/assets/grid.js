// A grid of any length that keeps only the cards near the window in the page.
"use strict";

class Grid {
  static GAP = 14;
  static CAPTION_HEIGHT = 64;
  static SPARE_LINES = 2;

  constructor(node, makeCard) {
    Object.assign(this, { node, makeCard, rows: [], cards: new Map(), active: 0 });
    addEventListener("scroll", () => this.fill(), { passive: true });
    addEventListener("resize", () => this.layOut());
    node.addEventListener("keydown", (event) => this.onKey(event));
  }

  show(rows) {
    Object.assign(this, { rows, active: 0 });
    this.cards.clear();
    this.node.replaceChildren();
    this.layOut();
  }

  layOut() {
    const width = this.node.clientWidth + Grid.GAP;
    if (!this.node.clientWidth) return; // Another page is showing.
    this.columns = Math.max(2, Math.floor(width / 210));
    this.pitch = width / this.columns;
    this.linePitch = Math.round(0.75 * (this.pitch - Grid.GAP)) + Grid.CAPTION_HEIGHT + Grid.GAP;
    this.node.style.height = `${Math.ceil(this.rows.length / this.columns) * this.linePitch}px`;
    this.cards.forEach((card, place) => this.position(card, place));
    this.fill();
  }

  position(card, place) {
    Object.assign(card.style, {
      left: `${(place % this.columns) * this.pitch}px`,
      top: `${Math.floor(place / this.columns) * this.linePitch}px`,
      width: `${this.pitch - Grid.GAP}px`,
      height: `${this.linePitch - Grid.GAP}px`,
    });
  }

  fill() {
    if (!this.node.clientWidth || !this.rows.length) return;
    const hidden = -this.node.getBoundingClientRect().top;
    const firstLine = Math.floor(hidden / this.linePitch) - Grid.SPARE_LINES;
    const endLine = Math.ceil((hidden + innerHeight) / this.linePitch) + Grid.SPARE_LINES;
    const start = Math.max(0, firstLine * this.columns);
    const end = Math.min(this.rows.length, endLine * this.columns);
    // The active card stays, so that the keyboard never loses its place.
    for (const [place, card] of this.cards) {
      if ((place < start || place >= end) && place !== this.active) {
        card.remove();
        this.cards.delete(place);
      }
    }
    for (let place = start; place < end; place++) this.cardAt(place);
    this.cardAt(this.active);
  }

  cardAt(place) {
    if (!this.cards.has(place)) {
      const card = this.makeCard(this.rows[place]);
      card.tabIndex = place === this.active ? 0 : -1;
      card.onfocus = () => this.activate(place);
      this.position(card, place);
      // Screen readers follow the order in the page, not on the screen.
      const following = Math.min(...[...this.cards.keys()].filter((other) => other > place));
      this.node.insertBefore(card, this.cards.get(following) ?? null);
      this.cards.set(place, card);
    }
    return this.cards.get(place);
  }

  activate(place) {
    this.cardAt(this.active).tabIndex = -1;
    this.cardAt(place).tabIndex = 0;
    this.active = place;
  }

  focus(place) {
    const card = this.cardAt(Math.max(0, Math.min(place, this.rows.length - 1)));
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
  }

  onKey(event) {
    const page = this.columns * Math.max(1, Math.floor(innerHeight / this.linePitch) - 1);
    const step = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -this.columns,
      ArrowDown: this.columns,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.focus(this.active + step);
  }
}
