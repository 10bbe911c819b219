// Small comforts. Every page works without them.

const unreachable = document.getElementById("unreachable");

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-dismiss]")) target.closest(".toast").remove();
  if (!target.closest(".switcher")) document.querySelector(".switcher")?.removeAttribute("open");
});

// The next card's buttons appear where this one's were, so the second half of a double click would decide it unread.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".card button")) event.preventDefault();
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  unreachable.hidden = detail.successful === true;
});

// A card that was asked for starts at its top and takes the focus. One that arrives by itself does neither.
document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (target.id !== "detail" || !detail.requestConfig?.boosted) return;
  target.parentElement.scrollTo(0, 0);
  window.scrollTo(0, 0);
  target.focus({ preventScroll: true });
  document.querySelector(".queue [aria-current]")?.scrollIntoView({ block: "nearest" });
});
