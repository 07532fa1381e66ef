// Draws a Matrix of page.hpp as SVG.

function cellElement(share, marked, box) {
  return svg("rect", { class: marked ? "cell marked" : "cell", "fill-opacity": marked ? 0.85 : 0.08 + 0.62 * share, ...box });
}

function mapElement({ title, names, columns, cells }) {
  const [margin, width, height] = [90, 1340, 18];
  const step = (width - margin) / columns.length;
  const plot = svg("svg", { class: "plot matrix", role: "img", "aria-label": title, viewBox: `0 0 ${width} ${height * (names.length + 1)}` });
  names.forEach((name, line) => plot.append(svg("text", { x: margin - 6, y: height * line + 13, "text-anchor": "end" }, name)));
  columns.forEach((name, place) => {
    if (place % 10 === 0) plot.append(svg("text", { x: margin + place * step, y: height * names.length + 13 }, name));
  });
  for (const [line, place, share, text, marked] of cells) {
    const cell = cellElement(share, marked, { x: margin + place * step, y: height * line, width: step - 1, height: height - 1 });
    plot.append(showOnHover(cell, `${names[line]} on ${columns[place]}\n${text}`));
  }
  return html("figure", { class: "card wide" }, html("h3", {}, title), plot);
}

function matrixElement({ title, names, columns, cells }) {
  if (columns.length) return mapElement({ title, names, columns, cells });
  const longestName = 18;
  const margin = Math.min(longestName, Math.max(...names.map((name) => name.length))) * characterWidth + 12;
  const step = Math.min(64, (640 - margin) / names.length);
  const at = (line) => margin + line * step;
  const side = at(names.length);
  const plot = svg("svg", { class: "plot matrix", role: "img", "aria-label": title, viewBox: `0 0 640 ${side + 4}` });
  names.forEach((name, line) => {
    if (line % Math.ceil(13 / step)) return;
    const middle = at(line + 0.5) + 4;
    plot.append(
      svg("text", { x: margin - 6, y: middle, "text-anchor": "end" }, shortenTo(name, longestName)),
      svg("text", { transform: `translate(${middle} ${margin - 6}) rotate(-90)` }, shortenTo(name, longestName)),
    );
  });
  const gap = step > 8 ? 1 : 0;
  for (const [from, to, share, text, marked] of cells) {
    const cell = cellElement(share, marked, { x: at(to), y: at(from), width: step - gap, height: step - gap });
    plot.append(showOnHover(cell, `${names[from]} → ${names[to]}\n${text}`));
    if (step < 58) continue;
    plot.append(svg("text", { class: "value", x: at(to + 0.5), y: at(from + 0.5) + 4, "text-anchor": "middle" }, text.split("\n")[0]));
  }
  return html("figure", { class: "card" }, html("h3", {}, title), plot);
}
