// A drawing is a list of strokes, and a stroke a list of [column, row] points on the model's canvas.
export const SIZE = 105;
const COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"];

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

export const line = (stroke) => shape("path", { d: `M${[stroke[0], ...stroke].join("L")}` });

export function picture(drawing) {
  const svg = shape("svg", { viewBox: `0 0 ${SIZE} ${SIZE}` });
  svg.append(...drawing.map(line));
  return svg;
}

// Reveal a picture's strokes one after another, at `pace` milliseconds for each unit of length.
export function write(svg, pace) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  let delay = 0;
  for (const path of svg.querySelectorAll("path")) {
    const length = path.getTotalLength() + 1;
    const dashes = { strokeDasharray: [length, length].map((dash) => `${dash} ${dash + 10}`) };
    path.animate({ ...dashes, strokeDashoffset: [length + 1, 0] }, { duration: length * pace, delay, fill: "backwards" });
    delay += (length + 10) * pace;
  }
}

// Each stroke in a colour of its own, numbered where it begins, with a dot between its sub-strokes.
export function parsePicture(parse) {
  const svg = picture(parse.strokes.map((stroke) => stroke.path));
  for (const { controls: [[cx, cy]] } of parse.strokes.flatMap((stroke) => stroke.substrokes.slice(1))) {
    svg.append(shape("circle", { cx, cy, r: 1.8, fill: "black" }));
  }
  parse.strokes.forEach(({ path: [[x, y]] }, i) => {
    const colour = COLOURS[i % COLOURS.length];
    const number = shape("text", { x, y });
    number.textContent = i + 1;
    svg.children[i].setAttribute("stroke", colour);
    svg.append(shape("circle", { cx: x, cy: y, r: 4.8, fill: colour }), number);
  });
  return svg;
}
