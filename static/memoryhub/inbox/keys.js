// A key works the control that names it in aria-keyshortcuts. With shortcuts off, no control names any.

import { BOXES, nameOf } from "../key_names.js";
import { card, isLoading, unfold, wasSeenBy } from "./card.js";
import { whenCaughtUp } from "./queue.js";

// What browsers report for a key that an input method has taken, even the Enter that ends a composition.
const TAKEN_BY_IME = 229;

const help = document.getElementById("keys");
const areOn = Boolean(document.querySelector('[aria-keyshortcuts="?"]'));

// Keys reach what a card has folded away. A narrow window hides the list, and moving through it is still wanted.
const isOffered = (control) => (control.closest(".card") ?? control).checkVisibility() || control.matches(".queue-steps a");

function controlFor(name) {
  // The last, since a toast's Undo knows better than the bar's what was just done.
  return [...document.querySelectorAll("[aria-keyshortcuts]")].findLast(
    (control) => control.getAttribute("aria-keyshortcuts") === name && isOffered(control),
  );
}

function work(control, event) {
  if (control.matches(".fold > summary")) {
    control.click();
    control.focus();
  } else if (control.matches("summary")) {
    enter(control.parentElement.querySelector(BOXES));
  } else if (control.matches("[role=group]")) {
    [...control.querySelectorAll("button")].find((button) => button.checkVisibility()).focus();
  } else if (control.matches(`${BOXES}, [name=ticked]`)) {
    enter(control);
  } else if (!control.matches(".card button") || wasSeenBy(event)) {
    control.click();
  }
}

// The control is looked up anew, since the list may have been redrawn since the key went down.
function workInQueue(name, event) {
  const control = controlFor(name);
  if (control && !isLoading()) work(control, event);
}

function enter(box) {
  unfold(box);
  box.focus();
  if (box.matches("textarea")) box.setSelectionRange(box.value.length, box.value.length);
}

// An edit counts for whichever key decides the card, so it stays in view.
function closeUnlessEdited(editor) {
  const boxes = [...(editor?.querySelectorAll("textarea") ?? [])];
  if (boxes.every((box) => box.value === box.defaultValue)) editor?.removeAttribute("open");
}

function whileTyping(event) {
  const box = event.target;
  if (event.key === "Escape") {
    closeUnlessEdited(box.closest("[data-transient]"));
    box.blur();
    card().focus({ preventScroll: true });
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && box.dataset.finish) {
    event.preventDefault();
    // An open editor's wording belongs with whatever else is on the card.
    const editor = box.form.querySelector(".editor[open] button");
    (editor ?? document.getElementById(box.dataset.finish)).click();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.isComposing || !areOn) return;
  if (event.target.matches(BOXES)) {
    if (event.keyCode !== TAKEN_BY_IME) whileTyping(event);
    return;
  }
  if (event.key === "Escape") closeUnlessEdited(card().querySelector("[data-transient][open]"));
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const name = nameOf(event);
  const control = name && controlFor(name);
  if (!control || isLoading() || (help.matches(":popover-open") && name !== "?")) return;
  event.preventDefault();
  if (control.closest("#queue")) whenCaughtUp(() => workInQueue(name, event));
  else work(control, event);
});
