// The participant's pictures, all decoded before the first trial so that none is ever late.
import { byId, sleep } from "./common.js";

const decoded = new Map();

async function load(name) {
  for (;;) {
    const image = Object.assign(new Image(), { src: `pictures/${name}`, draggable: false });
    try {
      await image.decode();
      return decoded.set(name, image);
    } catch {
      byId("offline").hidden = false;
      await sleep(1);
    }
  }
}

export async function loadPictures(names) {
  const waiting = names.filter((name) => !decoded.has(name));
  const oneByOne = async () => {
    while (waiting.length) await load(waiting.pop());
  };
  await Promise.all([oneByOne(), oneByOne(), oneByOne(), oneByOne()]);
  byId("offline").hidden = true;
}

/** A drawn shape's name describes it. A file's name is a hash, which is only cut short. */
export function picture(name) {
  return Object.assign(decoded.get(name), { alt: name.includes(".") ? `picture ${name.slice(0, 3)}` : name.replace(/-/g, " ") });
}
