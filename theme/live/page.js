// Finds a page's cells and printed loops, and runs its experiment with the edited loops.
import { Cell } from "./cell.js";

const all = (selector) => [...document.querySelectorAll(selector)];

const [experiment] = all("main .live:not(.exercise *)").map((cell) => new Cell(cell, cell.id, "the experiment"));
const answers = all("main .exercise .live").map((cell) => new Cell(cell, cell.id, "the exercise"));
const loops = all("main .live-loop").map((element) => {
  const title = element.closest("figure, details").querySelector("figcaption, summary").textContent;
  const name = title.match(/Listing\s[\d.]+|(?<=Edit ).*/)[0].replace(/\s/, " ");
  return new Cell(element, element.dataset.module, name);
});

// An exercise is checked against the book's own loops, whatever the reader does to these.
for (const cell of [experiment, ...loops]) {
  cell.parts = () => [...loops.filter((loop) => loop.edited), experiment];
}
for (const loop of loops) loop.bar.buttons.run.textContent = "Run the experiment";

const describeAll = () => [experiment, ...answers, ...loops].forEach((cell) => cell.describe());
addEventListener("live-edit", describeAll);
describeAll();
