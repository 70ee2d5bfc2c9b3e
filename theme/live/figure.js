// Draws the panels of sparsepc.sketch with Observable Plot, as sketch/native.py does in print.
import * as Plot from "@observablehq/plot";

const NARROWEST = { image: 130, other: 210 }; // pixels
const MOST_MARKED = 20; // points on a line
const MOST_TICKS = 6; // up to so many points each get a tick
const FAINT = "66"; // an opacity, to follow a colour's six digits
const STYLE = { fontSize: "12px", fontFamily: "inherit", overflow: "visible" };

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
  const ticks = x.length <= MOST_TICKS ? x.filter(Number.isFinite) : 5;
  return {
    marks,
    color: { domain: names, range, legend: true },
    x: axis(xlabel, { ticks, ...scale("x") }),
    y: axis(ylabel, { ticks: 5, grid: true, ...scale("y") }),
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

function chart({ x, values: { y, grid }, xlabel, ylabel }, { blank }) {
  const half = (places) => (places.at(-1) - places[0]) / (places.length - 1) / 2 || 0.5;
  const edges = { x1: x[0] - half(x), x2: x.at(-1) + half(x), y1: y[0] - half(y), y2: y.at(-1) + half(y) };
  const cells = grid.flat();
  const limit = cells.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const pixels = { width: x.length, height: y.length, imageRendering: "pixelated" };
  return {
    marks: [Plot.frame({ fill: blank }), Plot.raster(cells, { ...edges, ...pixels })],
    color: { type: "linear", scheme: "BuRd", domain: [-limit, limit] },
    aspectRatio: 1,
    height: undefined,
    x: axis(xlabel, { ticks: 4 }),
    y: axis(ylabel, { ticks: 4 }),
  };
}

function image(panel, palette) {
  const margins = { marginLeft: 1, marginRight: 1, marginTop: 1, marginBottom: 1 };
  return { ...chart(panel, palette), ...margins, x: { axis: null }, y: { axis: null, reverse: true } };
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
  for (const panel of panels) {
    const plot = Plot.plot({
      title: panel.title || undefined,
      ariaLabel: description(panel),
      width: room / columns - 12,
      height: 200,
      marginLeft: 58,
      marginRight: 12,
      marginTop: 10,
      marginBottom: 38,
      style: STYLE,
      ...KINDS[panel.kind](panel, palette),
    });
    holder.append(plot);
  }
}
