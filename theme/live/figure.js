// Draws the panels of sparsepc.sketch with Observable Plot, as sketch/native.py does in print.
import * as Plot from "@observablehq/plot";

const NARROWEST = { image: 130, other: 210 }; // pixels
const TALLEST = 400;
const MARGINS = { marginLeft: 58, marginRight: 12, marginTop: 10, marginBottom: 38 };
const BARE = { marginLeft: 0, marginRight: 0, marginTop: 0, marginBottom: 0 };
const MOST_MARKED = 20; // points on a line
const MOST_TICKS = 6; // up to so many points each get a tick
const FAINT = "66"; // an opacity, to follow a colour's six digits
const STYLE = { fontSize: "12px", fontFamily: "inherit", overflow: "visible" };

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const column = (rows, j) => rows.map((row) => row[j]);
const short = (value) => (value >= 0.01 && value < 1e5 ? String(value) : value.toExponential(0));
const axis = (label, more) => ({ label: label || null, labelAnchor: "center", labelArrow: false, ...more });

function curves({ x, values, xlabel, ylabel, log }, { colours }) {
  const names = Object.keys(values);
  const alone = (name) => values[name][0].length === 1;
  const marks = names.flatMap((name) => {
    const marker = alone(name) && x.length <= MOST_MARKED ? "dot" : "none";
    const line = (_, j) => Plot.line(x, { x, y: column(values[name], j), stroke: () => name, marker });
    return values[name][0].map(line);
  });
  const range = names.map((name, i) => colours[i % colours.length] + (alone(name) ? "" : FAINT));
  const scale = (name) => (log.includes(name) ? { type: "log", tickFormat: short } : {});
  const ticks = x.length <= MOST_TICKS ? { ticks: x.filter(Number.isFinite), text: String } : { ticks: 5 };
  marks.push(Plot.axisX(axis(xlabel, { ...scale("x"), ...ticks })));
  return {
    marks,
    color: { domain: names, range, legend: true },
    x: scale("x"),
    y: axis(ylabel, { ticks: 5, grid: true, nice: true, ...scale("y") }),
  };
}

function weights({ x, values: { stems, circles }, xlabel, ylabel }, { colours, blank }) {
  const marks = [
    Plot.ruleY([0], { stroke: blank }),
    Plot.ruleX(x, { x, y: stems, stroke: colours[0], strokeWidth: 1.5 }),
    Plot.dot(x, { x, y: circles, stroke: colours[1] }),
  ];
  return { marks, x: axis(xlabel, { ticks: 4, inset: 5 }), y: axis(ylabel, { ticks: 5 }) };
}

// Cells are square, unless that would make a sliver of the picture.
function sized({ x1, x2, y1, y2 }, room, margins) {
  const sides = margins.marginLeft + margins.marginRight;
  const slope = (y2 - y1) / (x2 - x1);
  const width = clamp(TALLEST / slope, 60, room - sides);
  const height = clamp(width * slope, 30, TALLEST);
  return { ...margins, width: width + sides, height: height + margins.marginTop + margins.marginBottom };
}

function chart({ x, values: { y, grid }, xlabel, ylabel }, { blank, width }, margins = MARGINS) {
  const half = (places) => (places.at(-1) - places[0]) / (places.length - 1) / 2 || 0.5;
  const edges = { x1: x[0] - half(x), x2: x.at(-1) + half(x), y1: y[0] - half(y), y2: y.at(-1) + half(y) };
  const cells = grid.flat();
  const limit = cells.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const pixels = { width: x.length, height: y.length, imageRendering: "pixelated" };
  return {
    marks: [Plot.frame({ fill: blank }), Plot.raster(cells, { ...edges, ...pixels })],
    color: { type: "linear", scheme: "BuRd", domain: [-limit, limit] },
    ...sized(edges, width, margins),
    x: axis(xlabel, { ticks: 4 }),
    y: axis(ylabel, { ticks: 4 }),
  };
}

function image(panel, look) {
  return { ...chart(panel, look, BARE), x: { axis: null }, y: { axis: null, reverse: true } };
}

const KINDS = { curves, weights, chart, image };

function description({ kind, title, values, xlabel, ylabel }) {
  const named = kind === "curves" ? Object.keys(values).join(", ") : title;
  const axes = kind === "image" ? "a matrix in colour" : `${ylabel} against ${xlabel}`;
  return `${named}: ${axes}`;
}

// Fills an empty element that is already on the page, in rows of equal length.
export function drawPanels(holder, { panels, ...palette }) {
  const room = holder.clientWidth;
  const narrowest = panels.every(({ kind }) => kind === "image") ? NARROWEST.image : NARROWEST.other;
  const rows = Math.ceil(panels.length / Math.max(1, Math.floor(room / narrowest)));
  const columns = Math.ceil(panels.length / rows);
  holder.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  const width = room / columns - 12;
  for (const panel of panels) {
    const plot = Plot.plot({
      // Plot would make a heading of a plain title.
      title: panel.title ? Object.assign(document.createElement("div"), { textContent: panel.title }) : null,
      ariaLabel: description(panel),
      width,
      height: 200,
      style: STYLE,
      ...MARGINS,
      ...KINDS[panel.kind](panel, { ...palette, width }),
    });
    holder.append(plot);
  }
  for (const picture of holder.querySelectorAll("svg[aria-label]")) picture.role = "img";
}
