// Sends a folder's paths beside its files, and refuses too large an upload before it starts.

const form = document.getElementById("upload");
const { files, folder, paths } = form.elements;
const uploading = document.getElementById("uploading");

form.addEventListener("change", () => {
  const chosen = [...files.files, ...folder.files];
  const bytes = chosen.reduce((sum, file) => sum + file.size, 0);
  const fits = bytes <= Number(form.dataset.mostBytes) && chosen.length <= Number(form.dataset.mostFiles);
  files.setCustomValidity(fits ? "" : form.dataset.limit);
});

form.addEventListener("submit", () => {
  paths.value = [...folder.files].map((file) => file.webkitRelativePath).join("\n");
  uploading.hidden = false;
});

addEventListener("pageshow", () => (uploading.hidden = true));
