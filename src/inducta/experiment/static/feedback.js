// Telling the participant what an answer brought.
import { byId, element, settings, sleep } from "./common.js";
import { audible, playTone } from "./tones.js";

const READING_TIME = 0.5; // seconds for which a mark or a number stays, even if the next trial has begun
let clearing = null;

export const rounded = (points) => String(Number(points.toFixed(2))).replace("-", "−");
const signed = (points) => (points > 0 ? "+" : "") + rounded(points);

/** Whether feedback would now be on screen. A tone that cannot be played always gets its mark. */
export const isVisible = () => settings.points || settings.visibleCue || byId("marks").checked || !audible();

function write(kind, ...parts) {
  clearTimeout(clearing);
  byId("cue").className = kind;
  byId("cue").replaceChildren(...parts);
  clearing = setTimeout(() => byId("cue").replaceChildren(), 1000 * Math.max(settings.pause, READING_TIME));
}

export function showTotal({ total }) {
  if (total !== undefined) byId("total").textContent = `Total: ${rounded(total)}`;
}

/** Start the feedback at once, and resolve when the next trial may begin. */
export function giveFeedback({ correct, points, forgone, missed }, visibly) {
  if (missed) {
    write("wrong", "Too slow");
    return sleep(Math.max(settings.pause, READING_TIME));
  }
  if (points !== undefined) {
    const other = forgone === null ? "" : element("small", `the other: ${signed(forgone)}`);
    write(points > 0 ? "right" : points < 0 ? "wrong" : "", signed(points), other);
  } else if (correct !== undefined) {
    playTone(correct);
    if (visibly) write(correct ? "right" : "wrong", correct ? "✓" : "✗");
  } else {
    return sleep(Math.min(settings.pause, READING_TIME));
  }
  return sleep(settings.pause);
}
