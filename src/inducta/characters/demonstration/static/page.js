// A drawing is a list of strokes, and a stroke a list of [column, row] points on the model's canvas.
const SIZE = 105;
const MOST_EARLIER = 20;
const COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"];

const byId = (id) => document.getElementById(id);
const pad = byId("pad");
let strokes = [];
let earlier = [];
let pen = null; // the pointer that is drawing
let asked = 0; // numbers the questions, so that a late answer to an old one is dropped

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

const line = (stroke) => shape("path", { d: `M${[stroke[0], ...stroke].join("L")}` });

function picture(drawing) {
  const svg = shape("svg", { viewBox: `0 0 ${SIZE} ${SIZE}` });
  svg.append(...drawing.map(line));
  return svg;
}

// Reveal a picture's strokes one after another, at `pace` milliseconds for each unit of length.
function write(svg, pace) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  let delay = 0;
  for (const path of svg.querySelectorAll("path")) {
    const length = path.getTotalLength() + 1;
    const dashes = { strokeDasharray: [length, length].map((dash) => `${dash} ${dash + 10}`) };
    path.animate({ ...dashes, strokeDashoffset: [length + 1, 0] }, { duration: length * pace, delay, fill: "backwards" });
    delay += (length + 10) * pace;
  }
}

function showParse(parse) {
  const svg = picture(parse.strokes.map((stroke) => stroke.path));
  parse.strokes.forEach(({ path: [[x, y]] }, i) => {
    const colour = COLOURS[i % COLOURS.length];
    const number = shape("text", { x, y });
    number.textContent = i + 1;
    svg.children[i].setAttribute("stroke", colour);
    svg.append(shape("circle", { cx: x, cy: y, r: 3.6, fill: colour }), number);
  });
  for (const { controls: [[cx, cy]] } of parse.strokes.flatMap((stroke) => stroke.substrokes.slice(1))) {
    svg.append(shape("circle", { cx, cy, r: 1.3, fill: "black" }));
  }
  byId("parse").replaceChildren(svg);
  write(svg, 4);
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  byId("account").textContent =
    `${counted(parse.n_strokes, "stroke")} made of ${counted(parse.n_substrokes, "sub-stroke")}. ` +
    "Each number marks where a stroke begins.";
}

function showEarlier({ likeness = [], none }) {
  const card = (content, probability) => {
    const figure = document.createElement("figure");
    const caption = document.createElement("figcaption");
    if (likeness.length) {
      caption.textContent = `${Math.round(100 * probability)}%`;
      figure.classList.toggle("best", probability === Math.max(...likeness, none));
    }
    figure.append(content, caption);
    return figure;
  };
  const cards = earlier.map((drawing, i) => card(picture(drawing), likeness[i]));
  if (likeness.length) {
    const words = Object.assign(document.createElement("div"), { id: "none", textContent: "None of these" });
    cards.push(card(words, none));
  }
  byId("earlier").replaceChildren(...cards);
  byId("hint").hidden = likeness.length > 0;
}

function show(answer) {
  const accepted = Boolean(answer.parses);
  byId("keep").disabled = byId("again").disabled = !accepted;
  byId("undo").disabled = byId("clear").disabled = !strokes.length;
  byId("message").textContent = answer.error ?? "";
  for (const id of ["parse", "account", "examples"]) byId(id).replaceChildren();
  showEarlier(answer);
  if (!accepted) return;
  showParse(answer.parses[0]);
  byId("examples").append(...answer.examples.map(picture));
  for (const svg of byId("examples").children) write(svg, 3);
}

async function ask() {
  const question = ++asked;
  pad.replaceChildren(...strokes.map(line));
  byId("keep").disabled = true;
  if (!strokes.length) return show({});
  const body = JSON.stringify({ strokes, earlier, seed: question });
  const answer = await fetch("drawing", { method: "POST", headers: { "Content-Type": "application/json" }, body })
    .then((reply) => reply.json())
    .catch(() => ({ error: "The server does not answer. Is `inducta characters demo` still running?" }));
  if (question === asked) show(answer);
}

function extend(event) {
  const box = pad.getBoundingClientRect();
  const onCanvas = (share) => Math.round(10 * Math.min(Math.max(share * SIZE, 0), SIZE)) / 10;
  const point = [onCanvas((event.clientX - box.left) / box.width), onCanvas((event.clientY - box.top) / box.height)];
  const stroke = strokes.at(-1);
  const last = stroke.at(-1);
  if (!last || Math.hypot(point[0] - last[0], point[1] - last[1]) >= 0.7) stroke.push(point);
  pad.replaceChildren(...strokes.map(line));
}

pad.addEventListener("pointerdown", (event) => {
  if (pen !== null || event.button) return;
  pen = event.pointerId;
  pad.setPointerCapture(pen);
  strokes.push([]);
  extend(event);
});
pad.addEventListener("pointermove", (event) => event.pointerId === pen && extend(event));
pad.addEventListener("lostpointercapture", (event) => {
  if (event.pointerId !== pen) return;
  pen = null;
  ask();
});

const actions = {
  keep: () => ([earlier, strokes] = [[...earlier, strokes].slice(-MOST_EARLIER), []]),
  undo: () => strokes.pop(),
  clear: () => (strokes = []),
  again: () => {},
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", () => {
    if (pen !== null) return;
    action();
    ask();
  });
}
show({});
