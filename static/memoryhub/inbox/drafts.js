// Keeps what was typed into a card while other cards come and go.
//
// Drafts may quote a memory, so they live in this page alone. Only a lapsed sign-in puts them in sessionStorage, which
// is emptied when the inbox next loads, and by app.js at sign-out.

import { card, unfold } from "./card.js";

const STORED = "inbox-drafts";
const CONFLICT = 409;

const drafts = new Map(JSON.parse(sessionStorage.getItem(STORED)));
sessionStorage.removeItem(STORED);

const isTick = (box) => box.type === "checkbox";

const isChanged = (box) => (isTick(box) ? box.checked !== box.defaultChecked : box.value !== box.defaultValue);
// A refused form comes back with its draft as the default, which no longer looks like a change.
const restored = new WeakSet();

function typedInto(boxes) {
  return boxes
    .filter((box) => isChanged(box) || restored.has(box))
    .map((box) => ({ id: box.id, value: isTick(box) ? box.checked : box.value, isOpen: box.checkVisibility() }));
}

const boxes = () => [...card().querySelectorAll(":is(textarea, input)[id]")];

function restore() {
  const draft = drafts.get(card().dataset.card) ?? [];
  drafts.delete(card().dataset.card);
  if ("erased" in card().dataset) return;
  for (const { id, value, isOpen } of draft) {
    const box = document.getElementById(id);
    if (box) {
      box[isTick(box) ? "checked" : "value"] = value;
      restored.add(box);
      if (isOpen) unfold(box);
    } else if (typeof value === "string") {
      showWithoutBox(value);
    }
  }
}

// The card has been decided or replaced in the meantime.
function showWithoutBox(text) {
  const shown = [...card().querySelectorAll("textarea[readonly]")];
  if (!text.trim() || shown.some((box) => box.value === text)) return;
  const copy = document.getElementById("kept-draft").content.cloneNode(true);
  copy.querySelector("textarea").value = text;
  card().querySelector(".card").before(copy);
}

restore();

let leaving;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "detail") return;
  const accepted = detail.xhr.status === 200 ? detail.requestConfig.elt : null;
  leaving = { id: card().dataset.card, draft: typedInto(boxes().filter((box) => box.form !== accepted)) };
});

document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  if (target.id !== "detail") return;
  drafts.set(detail.xhr.status === CONFLICT ? card().dataset.card : leaving.id, leaving.draft);
  restore();
});

document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (!detail.xhr.getResponseHeader("HX-Redirect")) return;
  drafts.set(card().dataset.card, typedInto(boxes()));
  const worthKeeping = [...drafts].filter(([, draft]) => draft.length);
  if (worthKeeping.length) sessionStorage.setItem(STORED, JSON.stringify(worthKeeping));
});
