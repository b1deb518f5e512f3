// Which keys give which responses. A key's `code` names its place, whatever the layout or the state of NumLock.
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
function selfNamed({ grid, responses }) {
  const distinct = new Set(responses.map((label) => label.toLowerCase())).size === responses.length;
  return !grid && distinct && responses.every((label) => /^[a-z0-9]$/i.test(label));
}

/** The sets of keys that answer by position, each as a code for every response. */
export function keySets(board) {
  if (selfNamed(board)) return [];
  const { grid, responses } = board;
  const first = (codes) => (responses.length <= codes.length ? codes.slice(0, responses.length) : null);
  const sets = grid
    ? [corner(KEYPAD, grid), corner(LETTERS, grid) ?? corner([DIGITS, ...LETTERS], grid)]
    : [first([DIGITS, ...LETTERS].flat()), first(DIGITS.map((code) => code.replace("Digit", "Numpad")))];
  return sets.filter(Boolean);
}

/** The index of the response that a key event gives, or -1. */
export function responseOf(board, event) {
  if (selfNamed(board)) {
    const typed = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? event.key.toLowerCase();
    return board.responses.findIndex((label) => label.toLowerCase() === typed);
  }
  return Math.max(-1, ...keySets(board).map((codes) => codes.indexOf(event.code)));
}

// Only some browsers tell what is printed on the keys.
const layout = await navigator.keyboard?.getLayoutMap?.().catch(() => null);

export function keyName(code) {
  const printed = code.startsWith("Digit") ? null : layout?.get(code);
  return (printed ?? PUNCTUATION[code] ?? code.at(-1)).toUpperCase();
}

export function howToAnswer(board) {
  const sets = keySets(board).length;
  if (!board.grid) return `Click or tap a button${sets || selfNamed(board) ? ", or press the key shown on it" : ""}.`;
  const pointing = "The squares are also the buttons: click or tap one";
  if (!sets) return `${pointing}.`;
  const where = sets > 1 ? "on the numeric keypad or in this block of letters" : "in this block of keys";
  return `${pointing}, or press the key in the same position ${where}. Only a key's position matters.`;
}
