// Talking to the server as one participant. Every request can safely be sent twice, so each is sent until answered.
import { byId, sleep } from "./common.js";

const PATIENCE = 4; // seconds before a silent request is first sent again

export function randomText(bytes) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

export class Connection {
  constructor(participant) {
    this.participant = participant;
  }

  // What the browser remembers is filed under the ID, so that people can take turns at one computer.
  recall(name) {
    return JSON.parse(localStorage.getItem(`inducta/${name}/${this.participant}`));
  }

  remember(name, value) {
    localStorage.setItem(`inducta/${name}/${this.participant}`, JSON.stringify(value));
  }

  /** Where the participant is, once any press left over from before a reload has been delivered. */
  async open(newKey) {
    const state = await this.send("state", {}, newKey ?? this.recall("key"));
    if (newKey) this.remember("key", newKey);
    const unsent = this.recall("press");
    return unsent && state.status === "running" ? this.press(unsent) : state;
  }

  /** The key is kept before it is sent, so a lost reply cannot lock its owner out. */
  join(details) {
    this.remember("key", this.recall("key") ?? randomText(16));
    this.remember("press", null);
    return this.send("join", details);
  }

  async press(press) {
    const sending = this.send("press", press);
    this.remember("press", press);
    const reply = await sending;
    if (this.recall("press")?.nonce === press.nonce) this.remember("press", null);
    return reply;
  }

  async send(action, message = {}, key = this.recall("key")) {
    const request = {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
      body: JSON.stringify({ participant: this.participant, ...message }),
    };
    let timeouts = 0;
    for (let failures = 0; ; failures++) {
      const signal = AbortSignal.timeout(1000 * PATIENCE * Math.min(timeouts + 1, 5));
      const answer = await attempt(`api/${action}`, { ...request, signal });
      byId("offline").hidden = Boolean(answer) || failures === 0;
      if (answer?.error) throw new Error(answer.error);
      if (answer) return answer;
      timeouts += signal.aborted;
      await sleep(Math.min(0.1 * failures, 1));
    }
  }
}

/** The server's answer, or null if there is none: the network or a proxy failed, or the server could not save. */
async function attempt(url, request) {
  try {
    const response = await fetch(url, request);
    const answer = await response.json();
    return response.status < 500 && response.status !== 429 ? answer : null;
  } catch {
    return null;
  }
}
