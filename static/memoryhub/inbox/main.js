// What the inbox adds to its forms, all of which work without it.

import "./drafts.js";
import "./keys.js";
import "./selection.js";
import { card } from "./card.js";
import { whenCaughtUp } from "./queue.js";

// A card that was asked for starts at its top and takes the focus. One that arrives by itself does neither.
let shown = card().dataset.card;
document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (target.id !== "detail") return;
  const staysPut = target.dataset.card === shown && detail.requestConfig?.verb === "post" && detail.xhr.status === 200;
  shown = target.dataset.card;
  if (!detail.requestConfig?.boosted) return;
  if (!staysPut) {
    target.parentElement.scrollTo(0, 0);
    window.scrollTo(0, 0);
  }
  // htmx has handed it to the new card's box or button of the same id, where the next key would type or decide.
  target.focus({ preventScroll: true });
  whenCaughtUp(() => document.querySelector(".queue [aria-current]")?.scrollIntoView({ block: "nearest" }));
});

document.addEventListener("htmx:configRequest", (event) => {
  const isInView = card().checkVisibility() && card().dataset.address;
  // Should the sign-in have lapsed, this is where it leads back to.
  if (isInView) event.detail.headers["HX-Current-URL"] = new URL(card().dataset.address, location).href;
  if (event.target.id === "presence" && (document.hidden || !isInView)) event.preventDefault();
});

// An undo can lead out of the inbox, to a page that has no card to swap in.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "detail" || detail.xhr.status !== 200 || detail.serverResponse.includes('id="detail"')) return;
  detail.shouldSwap = false;
  location.assign(detail.xhr.responseURL);
});
