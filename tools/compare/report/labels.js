// Names some of a chart's marks, in the room between them.

const labelHeight = 13;
const markRadius = 6;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "11px system-ui, sans-serif"; // that of .plot text

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const boxAround = (x, y, radius) => ({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius });

// Spots along the line from a mark to its label.
function leaderOf(mark, place) {
  const steps = Math.ceil(Math.hypot(place.x - mark.x, place.y - mark.y) / 6);
  return Array.from({ length: steps - 1 }, (_, i) =>
    boxAround(mark.x + ((place.x - mark.x) * (i + 1)) / steps, mark.y + ((place.y - mark.y) * (i + 1)) / steps, 1));
}

// The nearest first. `x` is the end of the text that faces the mark.
function placesFor(mark, length, offsets, gaps) {
  const places = offsets.flatMap((dy) => gaps.flatMap((gap) => [1, -1].map((side) => {
    const x = mark.x + side * (markRadius + 2 + gap);
    const y = mark.y + dy;
    const left = side > 0 ? x : x - length;
    return { x, y, side, far: Math.hypot(gap, dy), left, right: left + length, top: y - labelHeight / 2, bottom: y + labelHeight / 2 };
  })));
  return places.sort((a, b) => a.far - b.far);
}

// A label covers no mark, no other label and no leader line. `place` is missing where there is no room.
function placeLabels(labels, marks, frame) {
  const taken = frame.rowHeight ? [] : marks.map(({ x, y }) => boxAround(x, y, markRadius));
  const texts = [];
  const free = (box) => !taken.some((other) => overlap(box, other));
  return labels.map((label) => {
    // A leader through another mark would seem to end there.
    const others = marks.filter(({ x, y }) => Math.hypot(x - label.mark.x, y - label.mark.y) > markRadius);
    const barriers = [...texts, ...others.map(({ x, y }) => boxAround(x, y, markRadius / 2))];
    const reachable = (box) => !leaderOf(label.mark, box).some((spot) => barriers.some((other) => overlap(spot, other)));
    const place = label.places.find((box) => free(box) && reachable(box));
    if (place) texts.push(place);
    if (place) taken.push(place, ...leaderOf(label.mark, place));
    return { ...label, place };
  });
}

function drawLabels(marks, frame, width, offsets = Array.from({ length: 61 }, (_, i) => 7 * (i - 30))) {
  const gaps = Array.from({ length: 12 }, (_, i) => 14 * i);
  const inside = (box) => box.left >= frame.left && box.right <= width - 8 && box.top >= frame.top && box.bottom <= frame.bottom;
  let labels = marks.filter((mark) => mark.label).map((mark) => {
    const text = shortenTo(mark.label, Math.floor((0.6 * width) / characterWidth));
    const [rows, columns] = frame.rowHeight ? [[0], [0]] : [offsets, gaps];
    return { mark, text, places: placesFor(mark, ruler.measureText(text).width, rows, columns).filter(inside) };
  });
  // A mark that other labels have walled in goes first in the next try.
  for (let tries = 0; tries < 4 && labels.some((label) => !label.place); tries++) {
    labels = placeLabels(labels.sort((a, b) => Boolean(a.place) - Boolean(b.place)), marks, frame);
  }
  const group = svg("g");
  for (const { mark, text, place } of labels.filter((label) => label.place)) {
    if (place.far > 0) group.append(svg("line", { class: "reference", x1: mark.x, y1: mark.y, x2: place.x, y2: place.y, opacity: 0.5 }));
    group.append(svg("text", { class: "label", x: place.x, y: place.y + 4, "text-anchor": place.side > 0 ? "start" : "end" }, text));
  }
  return group;
}
