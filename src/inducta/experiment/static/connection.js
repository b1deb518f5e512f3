// Talking to the server as one participant. Every request can safely be sent twice, so each is sent until answered.
import { byId, fetchWithin, randomText, sleep } from "./common.js";

const PATIENCE = 4; // seconds before a silent request is first sent again
const NOTICE_AFTER = 1.2; // seconds without an answer before the participant is told

// Studies under different paths of one site are kept apart. Only the keys are shared.
const filed = (name) => `inducta${name.startsWith("key/") ? "/" : location.pathname}${name}`;
export const recall = (name) => JSON.parse(localStorage.getItem(filed(name)));
export const remember = (name, value) => localStorage.setItem(filed(name), JSON.stringify(value));

export class Connection {
  constructor(participant, anonymous) {
    Object.assign(this, { participant, anonymous });
  }

  // What the browser remembers is filed under the ID, so that people can take turns at one computer.
  recall(name) {
    return recall(`${name}/${this.participant}`);
  }

  remember(name, value) {
    remember(`${name}/${this.participant}`, value);
  }

  /** Where the participant is, once whatever was left over from before a reload has been delivered. */
  async open(visit, newKey) {
    const state = await this.send("state", visit, newKey ?? this.recall("key"));
    if (newKey) {
      this.remember("key", newKey);
      this.remember("leaving", null);
    }
    if (state.status === "new") return state;
    return { ...state, ...(this.recall("leaving") ? await this.leave() : await this.deliverUnseen()) };
  }

  /** The key is kept before it is sent, so a lost reply cannot lock its owner out. */
  join(details) {
    this.remember("key", this.recall("key") ?? randomText(16));
    this.remember("press", null);
    this.remember("leaving", null);
    if (this.anonymous) remember("anonymous", this.participant);
    return this.send("join", details);
  }

  /** A press is remembered until it is settled, by its feedback being given. */
  press(press) {
    const sending = this.send("press", press);
    this.remember("press", press);
    return sending;
  }

  settle(press) {
    if (this.recall("press")?.nonce === press.nonce) this.remember("press", null);
  }

  async deliverUnseen() {
    const press = this.recall("press");
    if (!press) return {};
    const state = await this.send("press", { ...press, unseen: true });
    this.settle(press);
    return state;
  }

  /** The wish to stop outlives the tab: it is sent as that closes, and again when the page is next opened. */
  async leave() {
    const lastTry = () => attempt("api/leave", { ...this.request({}), keepalive: true }, PATIENCE);
    this.remember("leaving", true);
    addEventListener("pagehide", lastTry);
    await this.deliverUnseen();
    const state = await this.send("leave");
    removeEventListener("pagehide", lastTry);
    this.remember("leaving", null);
    return state;
  }

  request(message, key = this.recall("key")) {
    return {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
      body: JSON.stringify({ participant: this.participant, ...message }),
    };
  }

  async send(action, message = {}, key = undefined) {
    const request = this.request(message, key);
    const began = performance.now();
    const notice = setTimeout(() => (byId("offline").hidden = false), 1000 * NOTICE_AFTER);
    for (let failures = 0; ; failures++) {
      const waited = (performance.now() - began) / 1000;
      const answer = await attempt(`api/${action}`, request, PATIENCE + Math.min(waited, 4 * PATIENCE));
      if (answer) {
        clearTimeout(notice);
        byId("offline").hidden = true;
        if (answer.error) throw Object.assign(new Error(answer.error), { name: "Refusal", kind: answer.kind });
        return answer;
      }
      await sleep(Math.min(0.1 * failures, 1));
    }
  }
}

/** The server's answer, or null if there is none: the network or a proxy failed, or the server could not save. */
async function attempt(url, request, seconds) {
  try {
    const { status, answer } = await fetchWithin(seconds, url, request);
    return status < 500 && status !== 429 ? answer : null;
  } catch {
    return null;
  }
}
