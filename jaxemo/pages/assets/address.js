// What is shown lives in the address, as in #page=gallery&topic=2&open=17, so that links,
// bookmarks and the Back button work.
"use strict";

const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(state) {
  const given = Object.entries(state).filter(([, value]) => (value ?? "") !== "");
  return `#${new URLSearchParams(given)}`;
}

/** Change part of the state. With `replace`, the Back button skips the step. */
function change(changes, { replace = false } = {}) {
  const address = addressOf({ ...currentState(), ...changes });
  history[replace ? "replaceState" : "pushState"](null, "", address);
  render();
}

/** A position in `list` read from the address, or -1 if it is absent or out of range. */
const positionIn = (list, text) => (/^\d+$/.test(text) && +text < list.length ? +text : -1);
