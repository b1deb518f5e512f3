// The participant's way from consent to the end. The server decides every trial; this page only shows them.
import { buildBoard, present, settings, withdraw } from "./board.js";
import { byId, sleep } from "./common.js";
import { Connection, randomText } from "./connection.js";
import { audible, playTone } from "./tones.js";

const address = new URL(location);
const given = (name) => address.searchParams.get(name)?.trim() || null;

function show(id) {
  if (!byId(id).hidden) return;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
  scrollTo(0, 0);
}

/** Show a screen until one of its buttons is chosen, and give that button's value. */
function ask(id) {
  show(id);
  byId(id).querySelector("[data-focus]")?.focus();
  return new Promise((resolve) => {
    for (const button of byId(id).querySelectorAll("[data-next]")) button.onclick = () => resolve(button.value);
  });
}

/** Ask for consent and an ID together. The ID goes into the address, so that a reload finds the same run. */
async function askName() {
  byId("naming").hidden = false;
  await ask("consent");
  address.searchParams.set("participant", byId("name").value.trim() || `anon${randomText(5)}`);
  history.replaceState(null, "", address);
  return given("participant");
}

async function enrol(connection) {
  await ask("instructions");
  byId("replay").onclick = () => [true, false].forEach((right, order) => playTone(right, 0.2 + 0.6 * order));
  byId("replay").click();
  const choice = await ask("sound");
  connection.remember("cue", choice === "cue" || !audible());
  return connection.join({ prolific_study: given("STUDY_ID"), prolific_session: given("SESSION_ID") });
}

async function giveFeedback(right, visibly) {
  playTone(right);
  byId("cue").classList.toggle("right", right);
  byId("cue").textContent = visibly ? (right ? "✓" : "✗") : "";
  await sleep(settings.pause);
  byId("cue").textContent = "";
}

async function runTrials(connection, state, interrupted) {
  const visibly = settings.visibleCue || Boolean(connection.recall("cue"));
  let block = state.trial === 1 ? Math.max(state.block - 1, 1) : state.block;
  let errand = null; // what to ask the server when a trial is withdrawn
  byId("leave").onclick = () => {
    errand = "leave";
    withdraw();
  };
  document.addEventListener("visibilitychange", async () => {
    if (document.hidden) return;
    const latest = await connection.send("state").catch(() => ({}));
    if (latest.status !== "running" || latest.number > state.number) withdraw(); // Another tab has moved on.
  });

  while (state.status === "running") {
    byId("round").textContent = `Round ${state.block} of ${state.blocks}`;
    if (state.block !== block) {
      await ask("notice");
      block = state.block;
    }
    show("trials");
    const answer = errand ? null : await present(state.stimulus, interrupted);
    state = answer
      ? await connection.press({ ...answer, number: state.number, nonce: randomText(8), visible_cue: visibly })
      : await connection.send(errand ?? "state");
    interrupted = !("correct" in state);
    if (!interrupted) await giveFeedback(state.correct, visibly);
  }
  return state;
}

async function main() {
  buildBoard();
  const named = given("participant") ?? given("PROLIFIC_PID");
  const connection = new Connection(named ?? (await askName()));
  const newKey = address.hash.match(/^#key=(\w+)$/)?.[1];
  let state = await connection.open(newKey);
  if (newKey) history.replaceState(null, "", address.pathname + address.search);

  const returning = state.status !== "new";
  if (!returning) {
    if (named) await ask("consent");
    state = await enrol(connection);
  }
  state = await runTrials(connection, state, returning);
  if (state.completion_url) Object.assign(byId("completion"), { href: state.completion_url, hidden: false });
  show(state.status);
}

// A held Enter or space bar must not skip a notice.
addEventListener("keydown", (event) => event.repeat && [" ", "Enter"].includes(event.key) && event.preventDefault());
addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());

main().catch((error) => {
  const blocked = error.name === "SecurityError";
  byId("reason").textContent = blocked ? "Allow this site to store data, then reload the page." : error.message;
  show("refused");
});
