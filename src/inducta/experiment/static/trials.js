// The trials, from the first to the last. The server decides each; this page only shows them.
import { present, withdraw } from "./answers.js";
import { drawOptions } from "./board.js";
import { byId, randomText, settings, sleep } from "./common.js";
import { giveFeedback, isVisible, showTotal } from "./feedback.js";
import { ask, notify, SETTLING, show } from "./screens.js";

const ABSENT_AFTER = settings.withholding ? 12 : 3; // trials in a row without a press
const READ_LAST_FEEDBACK = 0.5; // seconds

let aside = null; // while the instructions or the question of stopping are open: a promise of their end

/** Leave the trial, whose clock starts anew on coming back. */
function stepAside(errand) {
  withdraw();
  aside = errand().then(() => (aside = null));
}

/** Resolves when the participant is looking at the board again. */
async function attention() {
  while (aside || document.hidden) {
    await (aside ?? new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true })));
  }
}

/** The notice that a trial needs, given the one before it on this page. */
function noticeFor(trial, last) {
  const begins = trial.trial === 1 && trial.stage === 1 && trial.number !== last?.number;
  if (!begins) return null;
  if (trial.practice) return "practice";
  if (trial.test) return "test";
  if (trial.block > 1) return "round";
  return trial.number > 1 ? "real" : null;
}

function showRound({ practice, block, blocks }) {
  byId("round").textContent = practice ? "Practice" : blocks > 1 ? `Round ${block} of ${blocks}` : "";
}

async function follow(connection, state, interrupted) {
  let last = null, silent = 0;
  document.addEventListener("visibilitychange", async () => {
    if (document.hidden || state.status !== "running") return;
    const latest = await connection.send("state").catch(() => ({}));
    if (latest.status !== "running" || latest.number > state.number) withdraw(); // Another tab has moved on.
  });

  while (state.status === "running") {
    await attention();
    const waiting = silent >= ABSENT_AFTER ? "absent" : settings.deadline && (interrupted || !last) ? "ready" : null;
    const notice = noticeFor(state, last) ?? waiting;
    if (notice) {
      if (byId("cue").textContent) await sleep(READ_LAST_FEEDBACK);
      await attention();
      await notify(notice);
      silent = 0;
    }
    last = state;
    showRound(state);
    showTotal(state);
    if (show("trials")) {
      drawOptions(state.options);
      await sleep(SETTLING);
    }

    const answer = aside ? null : await present(state, interrupted);
    if (!answer) {
      await attention();
      [state, interrupted] = [await connection.send("state"), true];
      continue;
    }
    silent = answer.response === null ? silent + 1 : 0;
    const press = { ...answer, number: state.number, stage: state.stage, nonce: randomText(8), visible_cue: isVisible() };
    state = await connection.press(press);
    await attention();
    connection.settle(press);
    interrupted = !state.counted;
    if (state.counted) {
      show("trials");
      const practiceEnded = last.practice && !state.practice; // and took its points with it
      const gained = state.points ?? Number(state.correct ?? 0);
      if ("total" in last) showTotal(practiceEnded ? { total: last.total + gained } : state);
      await giveFeedback(state, press.visible_cue);
    }
  }
  if (byId("cue").textContent) await sleep(READ_LAST_FEEDBACK);
  await attention();
  return state;
}

/** Resolves with the run's last state. Stopping takes effect at once, even while the server cannot be reached. */
export function runTrials(connection, state, interrupted) {
  byId("marks").checked = state.cue;
  byId("marks").onchange = ({ target }) => {
    target.blur();
    connection.send("cue", { cue: target.checked }).catch(() => {});
  };
  byId("help").onclick = () => stepAside(() => ask("instructions"));
  const stopped = new Promise((resolve) => {
    byId("stop").onclick = () =>
      stepAside(async () => {
        if ((await ask("leaving")) === "stay") return;
        resolve({ status: "abandoned", leaving: true });
        await new Promise(() => {}); // The trials never go on.
      });
  });
  return Promise.race([follow(connection, state, interrupted), stopped]);
}
