import { SIZE, line, parsePicture, picture, write } from "./pictures.js";

// Within these limits, the drawings together stay within those of the server.
const MOST_KEPT = 20;
const MOST_STROKES = 50;
const MOST_POINTS = 2000;
const SURE = 0.8; // the probability from which the page commits itself
const STORE = "inducta-drawings";

const byId = (id) => document.getElementById(id);
const element = (name, properties) => Object.assign(document.createElement(name), properties);
const pad = byId("pad");
let strokes = [];
let kept = stored();
let pen = null; // the pointer that is drawing
let asked = 0; // numbers the questions, so that a late answer to an old one is dropped

// A browser may refuse to store anything. The page then works until it is reloaded.
function stored() {
  try {
    return JSON.parse(localStorage.getItem(STORE)) ?? [];
  } catch {
    return [];
  }
}

function keep(drawings) {
  kept = drawings;
  try {
    localStorage.setItem(STORE, JSON.stringify(kept));
  } catch {
    // See `stored`.
  }
}

function say(text, isError = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("error", isError);
}

function card(content, probability, styleIfSure) {
  const figure = element("figure", { className: probability >= SURE ? styleIfSure : "" });
  figure.append(content, element("figcaption", { textContent: perCent(probability) }));
  return figure;
}

// The model is never as sure as a rounded 100% would say. It gives null for a drawing that it cannot read.
function perCent(probability) {
  if (probability === undefined) return "";
  if (probability === null) return "unread";
  if (probability > 0.99) return ">99%";
  return probability < 0.01 ? "<1%" : `${Math.round(100 * probability)}%`;
}

function keptCard(drawing, number, probability) {
  const remove = element("button", { textContent: "×", title: "Remove" });
  remove.setAttribute("aria-label", `Remove drawing ${number}`);
  onClick(remove, () => keep(kept.filter((other) => other !== drawing)));
  const figure = card(picture(drawing), probability, "match");
  figure.append(remove);
  return figure;
}

function verdict(likeness, none) {
  if (!kept.length) return "Keep a character, to compare others with it";
  if (none === null) return "Kept: draw one again, or a new one";
  if (none >= SURE) return "Probably a new character";
  const match = likeness.findIndex((probability) => probability >= SURE);
  return match < 0 ? "Not sure whether it is one of these" : `Probably kept drawing ${match + 1}`;
}

function showKept({ likeness = [], none = null }) {
  const cards = kept.map((drawing, i) => keptCard(drawing, i + 1, likeness[i]));
  if (none !== null) cards.push(card(element("div", { id: "none", textContent: "None of these" }), none, "new"));
  const row = byId("earlier");
  row.replaceChildren(...cards);
  byId("verdict").textContent = verdict(likeness, none);
  const chosen = row.querySelector(".match, .new");
  if (chosen) row.scrollLeft = chosen.offsetLeft - row.offsetLeft - row.clientWidth / 2;
}

function showParse(parse) {
  const svg = parsePicture(parse);
  byId("parse").replaceChildren(svg);
  write(svg, 4);
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  byId("account").textContent = `${counted(parse.n_strokes, "stroke")} made of ${counted(parse.n_substrokes, "sub-stroke")}.`;
}

function show(answer) {
  document.querySelector("main").setAttribute("aria-busy", false);
  for (const id of ["parse", "account", "examples"]) byId(id).replaceChildren();
  showKept(answer);
  if (answer.error) return say(answer.error, true);
  if (kept.length >= MOST_KEPT) say(`${MOST_KEPT} are kept. Remove one to keep another.`);
  else say(strokes.length ? "Add a stroke, or keep it and draw another." : "Make up a character in the blue box.");
  if (!answer.parses) return;
  showParse(answer.parses[0]);
  byId("examples").append(...answer.examples.map(picture));
  for (const svg of byId("examples").children) write(svg, 3);
}

async function ask() {
  const question = ++asked;
  pad.replaceChildren(...strokes.map(line));
  for (const id of ["undo", "clear", "again"]) byId(id).disabled = !strokes.length;
  byId("keep").disabled = !strokes.length || kept.length >= MOST_KEPT;
  if (!strokes.length) return show({});
  document.querySelector("main").setAttribute("aria-busy", true);
  say("The model is working…");
  showKept({});
  const body = JSON.stringify({ strokes, earlier: kept, seed: question });
  const answer = await fetch("drawing", { method: "POST", headers: { "Content-Type": "application/json" }, body })
    .then((reply) => reply.json())
    .catch(() => ({ error: "The server does not answer. Is `inducta characters demo` still running?" }));
  if (question === asked) show(answer);
}

const isFull = () => strokes.flat().length >= MOST_POINTS;

function extend(event) {
  if (isFull()) return;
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
  if (strokes.length >= MOST_STROKES || isFull()) return say("That is too much ink for one character.", true);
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

function onClick(button, action) {
  button.addEventListener("click", () => {
    if (pen !== null) return;
    action();
    ask();
  });
}

onClick(byId("keep"), () => {
  keep([...kept, strokes]);
  strokes = [];
});
onClick(byId("undo"), () => strokes.pop());
onClick(byId("clear"), () => (strokes = []));
onClick(byId("again"), () => {});
// Another tab has kept or removed a drawing.
addEventListener("storage", () => {
  kept = stored();
  ask();
});
ask();
