element.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-markdown]");
  if (!button) return;
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(button.dataset.markdown);
  } else {  // A page served over plain HTTP from another machine has no clipboard API.
    const box = document.body.appendChild(document.createElement("textarea"));
    box.value = button.dataset.markdown;
    box.select();
    document.execCommand("copy");
    box.remove();
  }
  button.textContent = "Copied";
});

let newest;
new MutationObserver(() => {
  const last = element.querySelector(".exchange:last-of-type");
  if (last && last.id !== newest) last.scrollIntoView({ block: "start", behavior: "smooth" });
  newest = last?.id;
}).observe(element, { childList: true, subtree: true });
