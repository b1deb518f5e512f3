// The board: drawing a trial and its feedback.
import { byId, element, settings } from "./common.js";
import { howToAnswer, keyName, keySets } from "./keys.js";
import { picture } from "./pictures.js";

const [board, card] = [byId("board"), byId("card")];
const SMALLEST_TEXT = 9; // pixels
let drawn = null; // the options that have buttons

export const buttons = () => [...board.children];

export function buildBoard() {
  [byId("how").textContent, byId("how-keys").textContent] = howToAnswer();
  board.classList.toggle("list", !settings.grid);
  board.classList.toggle("pictures", settings.pictured.options);
  card.hidden = !settings.card;
  if (settings.grid) {
    setShape(...settings.grid);
    const chart = (codes) => element("div", ...codes.map((code) => element("kbd", keyName(code))));
    byId("key-charts").append(...keySets(settings.responses).map(chart));
  }
  addEventListener("resize", layOut);
}

function setShape(rows, columns) {
  document.body.style.setProperty("--rows", rows);
  document.body.style.setProperty("--columns", columns);
}

function gridSquare(response, index) {
  const names = new Set([settings.squares[index], response].filter((label) => label !== String(index + 1)));
  const square = element("div", element("span", [...names].join(" · ")));
  const [row, column] = [Math.floor(index / settings.grid[1]), index % settings.grid[1]];
  square.setAttribute("aria-label", square.textContent || `row ${row + 1}, column ${column + 1}`);
  square.dataset.square = settings.squares[index];
  if (names.size) board.classList.add("labelled");
  return square;
}

function listButton(option, index, options) {
  const code = keySets(options)[0]?.[index];
  const face = settings.pictured.options ? picture("options", option) : element("span", option);
  const button = element("div", face, code ? element("kbd", code === "Space" ? "space bar" : `key ${keyName(code)}`) : "");
  button.dataset.square = option;
  return button;
}

/** Shrink the text of a box until all of it shows. */
function fitText(box) {
  const overflows = () => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
  box.style.fontSize = box.style.overflowWrap = "";
  let size = parseFloat(getComputedStyle(box).fontSize);
  while (overflows() && size > SMALLEST_TEXT) box.style.fontSize = `${(size *= 0.9)}px`;
  if (overflows()) box.style.overflowWrap = "anywhere";
}

/** Put a list's buttons in as few even rows as the window allows. */
function layOut() {
  if (!settings.grid && drawn) {
    const rows = Math.ceil(drawn.length / Math.max(Math.floor(Math.min(innerWidth - 32, 672) / 88), 1));
    setShape(rows, Math.ceil(drawn.length / rows));
  }
  [card, ...buttons()].forEach(fitText);
}

export function drawOptions(options) {
  if (JSON.stringify(options) !== JSON.stringify(drawn)) {
    drawn = options;
    board.replaceChildren(...options.map(settings.grid ? gridSquare : listButton));
    for (const button of buttons()) button.setAttribute("role", "button");
    layOut();
  }
  for (const button of buttons()) button.classList.remove("chosen");
}

function drawCard({ stimulus, room }) {
  const pictured = settings.pictured.stimuli && !room;
  const words = room ? (/^\d+$/.test(room[1]) ? `Room ${room[1]}` : room[1]) : (stimulus ?? "Start");
  card.className = room ? "room" : pictured ? "pictures" : stimulus === null ? "start" : "";
  card.style.setProperty("--hue", room ? 205 + 137 * room[0] : 0);
  card.replaceChildren(pictured ? picture("stimuli", stimulus) : element("span", words));
  card.dataset.stimulus = room ? room[1] : (stimulus ?? "");
  fitText(card);
}

/** Show a trial. Whatever has the class `lit` keeps it for as long as an answer counts. */
export function drawTrial(trial) {
  drawOptions(trial.options);
  if (settings.card) drawCard(trial);
  const lit = settings.grid ? buttons()[settings.squares.indexOf(trial.stimulus)] : settings.card ? card : board;
  byId("announced").textContent = settings.grid ? lit.getAttribute("aria-label") : "";
  lit.classList.add("lit");
  board.classList.add("open");
}

export function clearTrial(chosen) {
  document.querySelector(".lit").classList.remove("lit");
  board.classList.remove("open");
  card.replaceChildren();
  buttons()[chosen]?.classList.add("chosen");
}
