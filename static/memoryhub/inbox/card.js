// Knows whether the card has been in front of the reviewer, so that nothing decides one unseen.

// Shorter than anyone needs to read a card, and longer than the gap in a double tap.
const GLANCE_MS = 250;

let loading = 0;
let seenFrom = Infinity;

export const card = () => document.getElementById("detail");
export const isLoading = () => loading > 0;

// It goes by when the key or the button went down, not by when the page got round to it.
export const wasSeenBy = (event) => !isLoading() && event.timeStamp >= seenFrom;

function arrive() {
  const arrived = card();
  seenFrom = Infinity;
  // A hidden tab paints nothing, and so runs no frame.
  requestAnimationFrame(() => {
    setTimeout(() => {
      if (arrived !== card()) return;
      seenFrom = performance.now();
      arrived.dataset.seen = "";
    }, GLANCE_MS);
  });
}

arrive();

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id === "detail") arrive();
});

// The inbox sends one request at a time, so a card must not look ready for a decision while another is under way.
function countLoading(change) {
  loading += change;
  card().setAttribute("aria-busy", isLoading());
}

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (detail.target.id !== "detail") return;
  countLoading(1);
  detail.xhr.addEventListener("loadend", () => countLoading(-1));
});

// The next card's buttons appear where this one's were, so the second half of a double click would decide it unread.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".card button")) event.preventDefault();
});

export function unfold(element) {
  const fold = element?.closest("details");
  if (!fold) return;
  fold.open = true;
  unfold(fold.parentElement);
}
