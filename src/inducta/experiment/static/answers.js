// Presenting a trial, and timing the answer.
import { buttons, clearTrial, drawTrial } from "./board.js";
import { byId, settings } from "./common.js";
import { responseOf } from "./keys.js";

const SWIPE = 16; // pixels that a finger may move and still be tapping

let awaited = null; // the trial that is on screen or about to be; it has an `onset` while a press would be an answer

/** Show a trial in the next frame. Resolves with the answer, or with null if the trial is withdrawn. */
export function present(trial, interrupted) {
  return new Promise((resolve) => {
    const own = (awaited = { options: trial.options, resolve, interrupted });
    requestAnimationFrame(() => {
      if (awaited !== own) return;
      drawTrial(trial);
      Object.assign(own, { onset: performance.now(), shown: Date.now() / 1000 });
      if (settings.deadline) own.timer = setTimeout(timeUp, 1000 * settings.deadline);
    });
  });
}

/** End the trial on screen, if there is one, with this answer or none. */
export function withdraw(result = null, chosen = -1) {
  if (!awaited) return;
  if (awaited.onset) clearTrial(chosen);
  clearTimeout(awaited.timer);
  awaited.resolve(result);
  awaited = null;
}

/** A finger that came down in time is waited for. */
function timeUp() {
  const { shown, interrupted, touch } = awaited;
  awaited.late = true;
  if (!touch) withdraw({ response: null, rt: null, shown, device: null, interrupted });
}

/** An event is stamped when the key went down, which may be before the frame that it is handled after. */
function counts(event) {
  const seconds = (event.timeStamp - awaited?.onset) / 1000;
  return seconds >= 0 && seconds <= (settings.deadline ?? Infinity);
}

function answer(index, device, event) {
  if (index < 0 || !counts(event)) return;
  const { options, onset, shown, interrupted } = awaited;
  withdraw({ response: options[index], rt: (event.timeStamp - onset) / 1000, shown, device, interrupted }, index);
}

const buttonAt = (event) => buttons().findIndex((button) => button.contains(event.target));

/** A touch is timed from when it came down, but is an answer only once it has lifted without a swipe. */
function endTouch(event) {
  const down = awaited?.touch;
  if (down?.pointerId !== event.pointerId) return;
  awaited.touch = null;
  const still = Math.hypot(event.screenX - down.screenX, event.screenY - down.screenY) <= SWIPE;
  if (event.type === "pointerup" && still) answer(buttonAt(down), down.pointerType, down);
  if (awaited?.late) timeUp();
}

export function listen() {
  addEventListener("keydown", (event) => {
    const elsewhere = byId("trials").hidden || (event.code === "Space" && event.target.closest?.("nav"));
    if (elsewhere || event.ctrlKey || event.altKey || event.metaKey) return;
    const index = responseOf(awaited?.options ?? settings.responses, event);
    if (index >= 0) event.preventDefault(); // With NumLock off, the keypad would scroll.
    if (!event.repeat) answer(index, event.code.startsWith("Numpad") ? "keypad" : "keyboard", event);
  });
  byId("board").addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !counts(event)) return;
    if (["touch", "pen"].includes(event.pointerType)) awaited.touch = event;
    else answer(buttonAt(event), "mouse", event);
  });
  addEventListener("pointerup", endTouch);
  addEventListener("pointercancel", endTouch);
  byId("board").addEventListener("contextmenu", (event) => event.preventDefault());
  // Assistive software clicks without a pointer.
  byId("board").addEventListener("click", (event) => event.detail === 0 && answer(buttonAt(event), "mouse", event));
  document.addEventListener("visibilitychange", () => {
    if (settings.deadline && document.hidden) withdraw();
    else if (awaited?.onset) awaited.interrupted = true;
  });
}
