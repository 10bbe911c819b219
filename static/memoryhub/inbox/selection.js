// The list is redrawn after every decision and whenever news arrives. Its ticks outlast that.

const selected = new Set();

const boxes = () => [...document.querySelectorAll('[form="selection"]')];

function note() {
  for (const box of boxes()) selected[box.checked ? "add" : "delete"](box.value);
  const count = document.querySelector("[data-selected]");
  if (count) count.textContent = boxes().filter((box) => box.checked).length;
}

// The browser puts ticks back by itself on the way back from a preview.
window.addEventListener("pageshow", note);

document.addEventListener("change", ({ target }) => {
  if (target.form?.id === "selection") note();
});

document.addEventListener("htmx:afterSwap", () => {
  for (const box of boxes()) box.checked = selected.has(box.value);
  note();
});
