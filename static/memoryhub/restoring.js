// Refuses too large a backup before its upload starts, and shows how far the upload is.

document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  const { mostBytes, limit } = target.form.dataset;
  target.setCustomValidity(target.files[0]?.size > Number(mostBytes) ? limit : "");
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("#sent");
  if (!bar) return;
  bar.parentElement.hidden = false;
  if (detail.lengthComputable) bar.value = detail.loaded / detail.total;
});

document.addEventListener("htmx:afterRequest", ({ target }) => {
  target.querySelector("#sent")?.parentElement.setAttribute("hidden", "");
});
