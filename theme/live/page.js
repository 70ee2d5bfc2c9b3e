// Finds a page's cells and printed loops, and runs its experiment with the edited loops.
import { Cell } from "./cell.js";

const all = (selector) => [...document.querySelectorAll(selector)];

const cells = all("main .live").map((element) => new Cell(element, element.id, "the cell"));
const loops = all("main .live-loop").map((element) => {
  const caption = element.closest("figure")?.querySelector("figcaption").textContent;
  const name = caption?.match(/Listing\s[\d.]+/)[0].replace(/\s/, " ") ?? "the loop";
  return new Cell(element, element.dataset.module, name);
});

// An exercise is checked against the book's own loops, whatever the reader does to these.
const experiment = cells.find(({ element }) => !element.closest(".exercise"));
for (const cell of [experiment, ...loops]) {
  cell.parts = () => [...loops.filter((loop) => loop.edited), experiment];
}
for (const loop of loops) loop.buttons.run.textContent = "Run the experiment";

const describeAll = () => [...cells, ...loops].forEach((cell) => cell.describe());
addEventListener("live-edit", describeAll);
describeAll();
