// The copy buttons. Without this script they stay hidden, and the text can be selected by hand.

for (const block of document.querySelectorAll(".copyable")) {
  const [button, code, status] = ["button", "code", "[role=status]"].map((part) => block.querySelector(part));
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent.trim());
      status.textContent = button.dataset.copied;
    } catch {
      // A page that is served without HTTPS from another machine has no clipboard.
      getSelection().selectAllChildren(code);
      status.textContent = button.dataset.selected;
    }
  });
}
