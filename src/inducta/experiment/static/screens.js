// Showing one screen at a time, and waiting for its buttons.
import { byId } from "./common.js";

export const SETTLING = 0.5; // seconds in which a new screen ignores the pointer, so that a double tap skips nothing

// A finger that is already down when a screen appears presses nothing on it as it lifts.
let finger = null;
addEventListener("pointerdown", () => (finger = { stale: false }), true);
for (const lifted of ["pointerup", "pointercancel"]) {
  addEventListener(lifted, () => setTimeout((gone) => finger === gone && (finger = null), 100, finger), true);
}
// A held Enter or space bar must not skip a screen.
addEventListener("keydown", (event) => event.repeat && [" ", "Enter"].includes(event.key) && event.preventDefault());

/** Whether this changed the screen. */
export function show(id) {
  const screen = byId(id);
  if (!screen.hidden) return false;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section !== screen;
  if (finger) finger.stale = true;
  screen.classList.add("settling");
  setTimeout(() => screen.classList.remove("settling"), 1000 * SETTLING);
  document.activeElement?.blur();
  scrollTo(0, 0);
  return true;
}

/** Show a screen until one of its buttons is chosen, and give that button's value. A form must be valid first. */
export function ask(id) {
  show(id);
  byId(id).querySelector("[data-focus]")?.focus();
  return new Promise((resolve) => {
    for (const button of byId(id).querySelectorAll("button[value]")) {
      button.onclick = (event) => {
        event.preventDefault();
        const heldSinceBefore = event.detail > 0 && finger?.stale;
        if (heldSinceBefore || (button.form && button.type === "submit" && !button.form.reportValidity())) return;
        resolve(button.value);
      };
    }
  });
}

export function notify(kind) {
  for (const text of byId("notice").querySelectorAll("[data-notice]")) text.hidden = text.dataset.notice !== kind;
  return ask("notice");
}

// A link in the wording must not take the study's place.
for (const link of document.querySelectorAll(".wording a:not([href^='#'])")) link.target = "_blank";
