// The board: showing a stimulus, and timing the answer.
import { byId, element } from "./common.js";
import { howToAnswer, keyName, keySets, responseOf } from "./keys.js";

export const settings = JSON.parse(byId("settings").textContent);

const squares = settings.responses.map((_, index) => (settings.grid ? gridSquare(index) : listButton(index)));
let awaited = null; // the trial on screen; null whenever a press would not be an answer

function gridSquare(index) {
  const [stimulus, response] = [settings.stimuli[index], settings.responses[index]];
  const names = new Set([stimulus, response].filter((label) => label !== String(index + 1)));
  const square = element("div", [...names].join(" · "));
  square.dataset.square = stimulus;
  return square;
}

function listButton(index) {
  const code = keySets(settings)[0]?.[index];
  const button = element("div", settings.responses[index], code ? element("kbd", `key ${keyName(code)}`) : "");
  button.dataset.square = settings.responses[index];
  return button;
}

export function buildBoard() {
  byId("board").append(...squares);
  byId("how").textContent = howToAnswer(settings);
  byId("board").classList.toggle("list", !settings.grid);
  byId("card").hidden = Boolean(settings.grid);
  if (settings.grid) {
    document.body.style.setProperty("--rows", settings.grid[0]);
    document.body.style.setProperty("--columns", settings.grid[1]);
    const chart = (codes) => element("div", ...codes.map((code) => element("kbd", keyName(code))));
    byId("key-charts").append(...keySets(settings).map(chart));
  }

  addEventListener("keydown", (event) => {
    const index = responseOf(settings, event);
    if (index < 0 || byId("trials").hidden || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault(); // With NumLock off, the keypad would scroll.
    if (!event.repeat) answer(index, event.code.startsWith("Numpad") ? "keypad" : "keyboard", event);
  });
  squares.forEach((square, index) => {
    square.addEventListener("pointerdown", (event) => {
      if (event.button === 0) answer(index, event.pointerType || "mouse", event);
    });
    // Assistive software clicks without a pointer.
    square.addEventListener("click", (event) => event.detail === 0 && answer(index, "mouse", event));
  });
  document.addEventListener("visibilitychange", () => awaited && (awaited.interrupted = true));
}

/** Show a stimulus in the next frame. Resolves with the answer, or with null if the trial is withdrawn. */
export function present(stimulus, interrupted) {
  return new Promise((resolve) => {
    requestAnimationFrame(() => {
      for (const square of squares) square.classList.remove("chosen");
      const lit = settings.grid ? squares[settings.stimuli.indexOf(stimulus)] : byId("card");
      if (!settings.grid) lit.textContent = lit.dataset.stimulus = stimulus;
      lit.classList.add("lit");
      awaited = { lit, resolve, interrupted, onset: performance.now(), shown: Date.now() / 1000 };
    });
  });
}

/** End the trial on screen, if there is one, with this answer or none. */
export function withdraw(result = null) {
  if (!awaited) return;
  awaited.lit.classList.remove("lit");
  byId("card").textContent = "";
  awaited.resolve(result);
  awaited = null;
}

function answer(index, device, event) {
  // An event is stamped when the key went down, which may be before the frame that it is handled after.
  if (!awaited || event.timeStamp < awaited.onset) return;
  const { onset, shown, interrupted } = awaited;
  squares[index].classList.add("chosen");
  withdraw({ response: settings.responses[index], rt: (event.timeStamp - onset) / 1000, shown, device, interrupted });
}
