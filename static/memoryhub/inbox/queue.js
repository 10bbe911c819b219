// After a decision the next card comes first, and the list follows a moment later.

let waiting = [];

const isBehind = () => Boolean(document.querySelector("#refresh[data-behind]"));

export function whenCaughtUp(action) {
  if (isBehind()) waiting.push(action);
  else action();
}

document.addEventListener("htmx:afterSettle", ({ target }) => {
  // What waited was meant for the card that has now gone.
  if (target.id === "detail") waiting = [];
  if (target.id === "queue") for (const action of waiting.splice(0)) action();
});

// A list that was asked for beside the card that is going would come back with that card as the current one.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isSwapped = detail.shouldSwap && detail.swapOverride !== "none";
  if (detail.target.id === "detail" && isSwapped) htmx.trigger(".queue-pane", "htmx:abort");
});

// The old list would lead from the wrong card, and a key must not act long after it was pressed.
document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.id === "refresh" && !detail.successful) waiting = [];
});
