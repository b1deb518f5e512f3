// The participant's pictures, all decoded before the first trial so that none is ever late.
import { byId, settings, sleep } from "./common.js";

// An element can be in one place only, so the stimuli and the options each have their own.
const decoded = { stimuli: new Map(), options: new Map() };

async function load([role, name]) {
  // A drawn shape's name describes it. A file's name is a hash, which is only cut short.
  const alt = name.includes(".") ? `picture ${name.slice(0, 3)}` : name.replace(/-/g, " ");
  for (;;) {
    const image = Object.assign(new Image(), { src: `pictures/${name}`, alt, draggable: false });
    try {
      await image.decode();
      return decoded[role].set(name, image);
    } catch {
      byId("offline").hidden = false;
      await sleep(1);
    }
  }
}

export async function loadPictures(names) {
  const roles = Object.keys(decoded).filter((role) => settings.pictured[role]);
  const waiting = names.flatMap((name) => roles.map((role) => [role, name]));
  const oneByOne = async () => {
    while (waiting.length) await load(waiting.pop());
  };
  await Promise.all([oneByOne(), oneByOne(), oneByOne(), oneByOne()]);
  byId("offline").hidden = true;
}

export const picture = (role, name) => decoded[role].get(name);
