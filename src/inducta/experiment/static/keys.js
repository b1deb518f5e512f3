// Which keys give which responses. A key's `code` names its place, whatever the layout or the state of NumLock.
import { settings } from "./common.js";

const letters = (row) => [...row].map((letter) => `Key${letter}`);
const DIGITS = [..."1234567890"].map((digit) => `Digit${digit}`);
const LETTERS = [
  letters("QWERTYUIOP"),
  [...letters("ASDFGHJKL"), "Semicolon"],
  [...letters("ZXCVBNM"), "Comma", "Period", "Slash"],
];
const KEYPAD = ["789", "456", "123"].map((row) => [...row].map((digit) => `Numpad${digit}`));
const PUNCTUATION = { Semicolon: ";", Comma: ",", Period: ".", Slash: "/" };

function corner(block, [rows, columns]) {
  const fits = rows <= block.length && columns <= block[0].length;
  return fits ? block.slice(0, rows).flatMap((row) => row.slice(0, columns)) : null;
}

/** Whether each response is named for its own key, as "f" and "j" are. */
function selfNamed() {
  const { grid, responses } = settings;
  const distinct = new Set(responses.map((label) => label.toLowerCase())).size === responses.length;
  return !grid && responses.length > 0 && distinct && responses.every((label) => /^[a-z0-9]$/i.test(label));
}

/** The sets of keys that answer by position, each as a code for every option. A lone button has the space bar. */
export function keySets(options) {
  if (selfNamed()) return [];
  if (options.length === 1) return [["Space"]];
  const { grid } = settings;
  const first = (codes) => (options.length <= codes.length ? codes.slice(0, options.length) : null);
  const sets = grid
    ? [corner(KEYPAD, grid), corner(LETTERS, grid) ?? corner([DIGITS, ...LETTERS], grid)]
    : [first([DIGITS, ...LETTERS].flat()), first(DIGITS.map((code) => code.replace("Digit", "Numpad")))];
  return sets.filter(Boolean);
}

/** The index of the option that a key event gives, or -1. */
export function responseOf(options, event) {
  if (selfNamed()) {
    const typed = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? event.key.toLowerCase();
    return options.findIndex((label) => label.toLowerCase() === typed);
  }
  return Math.max(-1, ...keySets(options).map((codes) => codes.indexOf(event.code)));
}

// Only some browsers tell what is printed on the keys.
let layout = null;
export const keysKnown = Promise.resolve(navigator.keyboard?.getLayoutMap?.()).then((map) => (layout = map), () => {});

export function keyName(code) {
  const printed = code.startsWith("Digit") ? null : layout?.get(code);
  return (printed ?? PUNCTUATION[code] ?? code.slice(-1)).toUpperCase();
}

/** A sentence for everyone, and one for those who have a keyboard. */
export function howToAnswer() {
  const sets = keySets(settings.responses).length;
  if (settings.responses.length === 1) return ["To press, click or tap the button.", "Or use the space bar."];
  if (!settings.grid) {
    const pointing = `Click or tap a ${settings.pictured.options ? "picture" : "button"}.`;
    return [pointing, sets || selfNamed() ? "Or press the key shown on it." : ""];
  }
  const where = sets > 1 ? "on the numeric keypad or in this block of letters" : "in this block of keys";
  const keys = `Or press the key in the same position ${where}. Only a key's position matters.`;
  return ["The squares are also the buttons: click or tap one.", sets ? keys : ""];
}
