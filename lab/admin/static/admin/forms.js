// What any of the experimenter's pages can ask for with a data attribute.

for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.addEventListener("submit", (event) => confirm(form.dataset.confirm) || event.preventDefault());
  // The button comes disabled, or a click before this script arrived would skip the question.
  form.querySelector("button").disabled = false;
}
document.querySelector("[data-print]")?.addEventListener("click", () => print());
if (document.querySelector("[data-reload]")) setTimeout(() => location.reload(), 3000);
