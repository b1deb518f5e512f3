export const byId = (id) => document.getElementById(id);

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** A new element. Strings among its children stay text. */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export const settings = JSON.parse(byId("settings").textContent);

export function randomText(bytes) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

/** The status and the JSON of a response. It fails if they have not both come in time. */
export async function fetchWithin(seconds, url, request) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), 1000 * seconds);
  try {
    const response = await fetch(url, { ...request, signal: controller.signal });
    return { status: response.status, answer: await response.json() };
  } finally {
    clearTimeout(timer);
  }
}
