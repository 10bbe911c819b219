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

// A button that confirms a preview would ignore options that were changed since.
document.addEventListener("input", ({ target }) => {
  document.getElementById(target.form?.dataset.outdates)?.setAttribute("disabled", "");
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  unreachable.hidden = detail.successful === true;
});

// A request that gave way to a newer one has not failed.
document.addEventListener("htmx:sendAbort", () => {
  unreachable.hidden = true;
});

// What one person left in this tab, such as a draft, must not reach the next.
const app = document.querySelector(".app");
if (app && sessionStorage.getItem("user") !== app.dataset.user) {
  sessionStorage.clear();
  sessionStorage.setItem("user", app.dataset.user);
}
document.addEventListener("submit", ({ target }) => {
  if (app && target.getAttribute("action") === app.dataset.signOut) sessionStorage.clear();
});
