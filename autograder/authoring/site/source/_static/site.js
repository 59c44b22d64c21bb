// Makes charts and wide tables readable on a phone.
addEventListener("DOMContentLoaded", () => {
  for (const image of document.querySelectorAll("article img")) {
    const frame = Object.assign(document.createElement("span"), { className: "chart" });
    const button = Object.assign(document.createElement("button"), { className: "enlarge" });
    const enlarge = (large) => {
      frame.classList.toggle("large", large);
      button.textContent = large ? "Swipe sideways to see the rest, or tap to fit the screen" : "Enlarge this chart";
    };
    image.replaceWith(frame, button);
    frame.append(image);
    for (const each of [image, button]) {
      each.addEventListener("click", () => enlarge(!frame.classList.contains("large")));
    }
    enlarge(false);
  }

  for (const table of document.querySelectorAll("article table.docutils")) {
    const names = [...table.querySelectorAll("thead th")].map((cell) => cell.textContent.trim());
    if (names.length < 5) continue;
    table.classList.add("stacked");
    for (const cell of table.querySelectorAll("tbody td")) cell.dataset.name = names[cell.cellIndex];
  }
});
