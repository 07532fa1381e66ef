// Draws a Chart of page.hpp as SVG.

const shapes = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M-.85-.85h1.7v1.7h-1.7z",
  "M0-1.15L1.1.85H-1.1z",
  "M0-1.2L1.2 0L0 1.2L-1.2 0z",
  "M0 1.15L1.1-.85H-1.1z",
  "M-.3-1.1h.6v.8h.8v.6h-.8v.8h-.6v-.8h-.8v-.6h.8z",
  "M-.85-1.1L1.15 0L-.85 1.1z",
  "M-.7 0a.7.7 0 1 0 1.4 0a.7.7 0 1 0-1.4 0",
];
const characterWidth = 6.3;
const colourOf = (series) => `color: var(--colour${series.colour % 8})`;
const strokeOf = (series) => (series.dashed ? "stroke dashed" : "stroke");
const xText = (chart, x) => chart.x.names?.[x] ?? formatValue(x, chart.x.unit);

function marker(series, x, y) {
  return svg("path", {
    class: series.dashed ? "mark hollow" : "mark",
    d: shapes[series.colour % shapes.length],
    transform: `translate(${x} ${y}) scale(${series.size ?? (series.mark === "line" ? 2.8 : 3.8)})`,
    "vector-effect": "non-scaling-stroke",
  });
}

// Leaves out whole words from the middle. Only a word that is too long by itself is cut.
function shortenTo(text, length) {
  const words = text.split(/(?<=[/ ])/);
  for (let lost = 0; lost < words.length - 1 || lost === 0; lost++) {
    const start = Math.ceil((words.length - lost) / 2);
    const gap = lost ? `…${words[start + lost - 1].at(-1)}` : "";
    const short = [...words.slice(0, start), gap, ...words.slice(start + lost)].join("");
    if (short.length <= length) return short;
  }
  const half = Math.floor((length - 1) / 2);
  return `${text.slice(0, half)}…${text.slice(-half)}`;
}

// Where the axes lie, and the functions that place a point between them.
function layOut(chart, shown, width) {
  const points = shown.flatMap((series) => series.points);
  const bars = shown.filter((series) => series.mark === "bar");
  const frame = { shift: () => 0, left: 88, right: width - 24, top: 8, bottom: chart.height ?? 280 };
  if (chart.rows.length) {
    // Dots of several series in one row step aside, as bars do, so that none hides another.
    const dots = shown.filter((series) => series.mark === "dot");
    const rows = dots.flatMap((series) => series.points.map((point) => point.y));
    const crowded = new Set(rows).size < rows.length && !points.some((point) => point.range);
    const lanes = { bar: [bars, 10], dot: [crowded ? dots : [], 4] };
    frame.shift = (series) => {
      const [members, step] = lanes[series.mark];
      return members.length ? step * (members.indexOf(series) - (members.length - 1) / 2) : 0;
    };
    frame.rowHeight = Math.max(19, 10 * bars.length + 8, 4 * lanes.dot[0].length + 12);
    frame.nameLength = Math.min(Math.max(...chart.rows.map((row) => row.length)), Math.floor((0.48 * width) / characterWidth));
    frame.left = frame.nameLength * characterWidth + 16;
    frame.bottom = frame.top + chart.rows.length * frame.rowHeight;
    frame.y = { place: (row) => frame.top + (row + 0.5) * frame.rowHeight };
  } else {
    frame.y = makeScale(chart.y, points.map((point) => point.y), frame.bottom, frame.top, 6);
  }
  // A very wide interval runs off the edge rather than squeezing the other points.
  const reach = (point) => (point.range ?? []).map((end) => Math.min(Math.max(end, point.x / 4), point.x * 4));
  const xs = [...points.flatMap((point) => [point.x, ...reach(point)]), chart.reference ?? NaN];
  const tickCount = Math.max(2, Math.floor((frame.right - frame.left) / (chart.x.unit.length > 3 && chart.x.unit !== "count" ? 90 : 62)));
  frame.x = chart.x.names
    ? namedScale(chart.x.names, frame.left + 8, frame.right - 12)
    : makeScale(chart.x, xs, frame.left, frame.right, tickCount);
  return frame;
}

function drawAxes(chart, { x, y, left, right, top, bottom, nameLength }) {
  const group = svg("g");
  const vertical = (at, kind) => svg("line", { class: kind, x1: at, x2: at, y1: top, y2: bottom });
  const level = (at, kind, text) => [
    svg("line", { class: "rule", x1: left, x2: right, y1: at, y2: at }),
    svg("text", { class: kind, x: left - 7, y: at + 4, "text-anchor": "end" }, text),
  ];
  for (const tick of x.ticks) {
    group.append(
      vertical(x.place(tick), "rule"),
      svg("text", { x: x.place(tick), y: bottom + 14, "text-anchor": "middle" }, xText(chart, tick)),
    );
  }
  for (const tick of y.ticks ?? []) group.append(...level(y.place(tick), "", formatValue(tick, chart.y.unit)));
  chart.rows.forEach((row, index) => {
    const [rule, name] = level(y.place(index), "name", shortenTo(row, nameLength));
    group.append(rule, showOnHover(name, row));
  });
  if ("reference" in chart) group.append(vertical(x.place(chart.reference), "reference"));
  const caption = (chart.rows.length ? "" : `${chart.y.label} against `) + chart.x.label + (chart.x.log ? " (log scale)" : "");
  group.append(svg("text", { x: (left + right) / 2, y: bottom + 31, "text-anchor": "middle" }, caption));
  return group;
}

function drawSeries(chart, series, frame, marks) {
  const group = svg("g", { style: colourOf(series) });
  const at = (point) => [frame.x.place(point.x), frame.y.place(point.y) + frame.shift(series)];
  if (series.mark === "line" || series.mark === "roof") {
    group.append(svg("polyline", { class: strokeOf(series), points: series.points.map(at).join(" ") }));
  }
  for (const point of series.mark === "roof" ? [] : series.points) {
    const [x, y] = at(point);
    let mark = marker(series, x, y);
    if (series.mark === "bar") {
      const zero = frame.x.place(0);
      mark = svg("rect", { class: "mark", x: Math.min(zero, x), y: y - 4, width: Math.abs(x - zero), height: 8 });
    }
    const range = point.range?.map((end) => formatValue(end, chart.x.unit)).join(" to ");
    if (range) {
      const [x1, x2] = point.range.map(frame.x.place);
      group.append(svg("line", { class: "stroke", x1, x2, y1: y, y2: y }));
    }
    const value = `${chart.x.label}: ${xText(chart, point.x)}${range ? ` (${range})` : ""}`;
    group.append(showOnHover(mark, `${series.name}\n${point.hover}\n${value}`));
    marks.push({ x, y, label: point.label });
  }
  return group;
}

function legendEntry(series, toggle) {
  const sample = svg("svg", { width: 24, height: 12, style: colourOf(series) });
  if (series.mark === "bar") sample.append(svg("rect", { class: "mark", x: 4, y: 2, width: 16, height: 8 }));
  if (series.mark === "line" || series.mark === "roof") {
    sample.append(svg("line", { class: strokeOf(series), x1: 0, x2: 24, y1: 6, y2: 6 }));
  }
  if (series.mark === "line" || series.mark === "dot") sample.append(marker(series, 12, 6));
  const button = html("button", { "aria-pressed": true }, sample, series.name);
  button.addEventListener("click", () => button.setAttribute("aria-pressed", toggle(series)));
  return button;
}

// A section's only chart takes the whole width.
function chartElement(chart, alone) {
  const width = Math.min(alone ? 1340 : 660, Math.max(420, innerWidth - 60));
  const plot = svg("svg", { class: "plot", role: "img", "aria-label": chart.title });
  const hidden = new Set();
  const draw = () => {
    const shown = chart.series.filter((series) => !hidden.has(series));
    const frame = layOut(chart, shown, width);
    const marks = [];
    plot.setAttribute("viewBox", `0 0 ${width} ${frame.bottom + 36}`);
    plot.replaceChildren(drawAxes(chart, frame), ...shown.map((series) => drawSeries(chart, series, frame, marks)));
    plot.append(drawLabels(marks, frame, width, chart.labelOffsets));
  };
  const toggle = (series) => {
    if (!hidden.delete(series)) hidden.add(series);
    draw();
    return !hidden.has(series);
  };
  draw();
  const legend = html("div", { class: "legend" }, ...chart.series.map((series) => legendEntry(series, toggle)));
  return html("figure", { class: alone ? "card wide" : "card" }, html("h3", {}, chart.title), plot, legend);
}
