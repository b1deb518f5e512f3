// The participant's way from consent to the end.
import { listen } from "./answers.js";
import { buildBoard } from "./board.js";
import { byId, randomText, settings } from "./common.js";
import { Connection, recall, remember } from "./connection.js";
import { rounded } from "./feedback.js";
import { keysKnown } from "./keys.js";
import { loadPictures } from "./pictures.js";
import { ask, show } from "./screens.js";
import { audible, playTone } from "./tones.js";
import { runTrials } from "./trials.js";

const address = new URL(location);
const DECLINED = { status: "declined" };

/** A value in the address. A placeholder that nobody filled in is none. */
function given(name) {
  const value = address.searchParams.get(name)?.trim();
  return !value || value === "ID" || value.startsWith("{{") ? null : value;
}

const visit = { prolific_study: given("STUDY_ID"), prolific_session: given("SESSION_ID") };
let fromProlific = Boolean(given("PROLIFIC_PID"));
let consentedAt = null;

async function askConsent() {
  const agreed = (await ask("consent")) === "agree";
  consentedAt = Date.now();
  return agreed;
}

/** Ask for consent and an ID together, until the ID is free or this browser's own. */
async function openByAsking() {
  byId("naming").hidden = false;
  while (await askConsent()) {
    const typed = byId("name").value.trim();
    const connection = new Connection(typed || `anon${randomText(5)}`, !typed);
    try {
      const state = await connection.open(visit);
      address.searchParams.set("participant", connection.participant); // so that a reload finds the same run
      history.replaceState(null, "", address);
      return [connection, state];
    } catch (error) {
      if (error.name !== "Refusal") throw error;
      byId("name-fault").textContent = error.message;
      byId("name").focus();
    }
  }
  return [null, DECLINED];
}

async function open() {
  const named = given("PROLIFIC_PID") ?? given("participant");
  const participant = named ?? recall("anonymous");
  if (!participant) return openByAsking();
  const connection = new Connection(participant, participant === recall("anonymous"));
  const newKey = address.hash.match(/^#key=(\w+)$/)?.[1];
  const state = await connection.open(visit, newKey);
  if (newKey) history.replaceState(null, "", address.pathname + address.search);
  if (state.status === "new" && !named) return openByAsking();
  document.querySelector("nav .another").hidden = Boolean(named);
  return [connection, state.status !== "new" || (await askConsent()) ? state : DECLINED];
}

/** The instructions, and the questions until all are right. Resolves with null if the participant gives up. */
async function instruct(connection) {
  const questions = [...byId("questions").querySelectorAll("fieldset")];
  for (let attempts = 1; ; ) {
    await ask("instructions");
    byId("again").textContent = "";
    if (!questions.length) return {};
    const choice = await ask("questions");
    if (choice === "decline") return null;
    if (choice === "reread") continue;
    const answers = questions.map((question) => Number(question.querySelector(":checked").value));
    const { wrong } = await connection.send("check", { answers });
    if (!wrong.length) return { answers, quiz_attempts: attempts };
    attempts++;
    for (const place of wrong) questions[place].querySelector(":checked").checked = false;
    byId("again").textContent = `${wrong.length} of your answers ${wrong.length > 1 ? "were" : "was"} wrong. Please read this again.`;
  }
}

/** Whether the participant needs marks on screen. */
async function checkSound() {
  byId("replay").onclick = () => [true, false].forEach((right, order) => playTone(right, 0.2 + 0.6 * order));
  byId("replay").click();
  return (await ask("sound")) === "cue" || !audible();
}

async function enrol(connection) {
  const quiz = await instruct(connection);
  if (!quiz) return DECLINED;
  const cue = !settings.points && (await checkSound());
  const consented_ago = Math.max(Date.now() - consentedAt, 0) / 1000;
  show("loading");
  return connection.join({ ...visit, ...settings.edition, ...quiz, cue, consented_ago });
}

function showEnd({ status, completion_url, total, bonus }) {
  if (completion_url) Object.assign(byId("completion"), { href: completion_url, hidden: false });
  if (status === "complete" && (settings.points || bonus !== null)) {
    byId("earned").textContent = `Your points: ${rounded(total)}.${bonus === null ? "" : ` Your bonus: ${bonus.toFixed(2)}.`}`;
  }
  byId("return").hidden = !fromProlific || status === "complete";
  show(status);
}

async function main() {
  await keysKnown;
  buildBoard();
  listen();
  let [connection, state] = await open();
  const returning = state.status !== "new";
  if (!returning) state = await enrol(connection);
  fromProlific = fromProlific || state.prolific;
  if (state.status === "running") {
    show("loading");
    await loadPictures(state.pictures);
    state = await runTrials(connection, state, returning);
  }
  showEnd(state);
  byId("another").hidden = !connection?.anonymous;
  if (state.leaving) showEnd(await connection.leave());
}

for (const button of document.querySelectorAll(".another")) {
  button.onclick = () => {
    remember("anonymous", null);
    location.assign(location.pathname);
  };
}
addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());

main().catch((error) => {
  const reasons = { Refusal: error.message, SecurityError: "Allow this site to store data, then reload the page." };
  byId("reason").textContent = reasons[error.name] ?? "Something went wrong. Reload the page, or try a newer browser.";
  byId("return").hidden = !(fromProlific && error.kind === "repeat");
  byId("another").hidden = fromProlific || error.kind !== "taken";
  show("refused");
  if (!reasons[error.name]) throw error;
});
