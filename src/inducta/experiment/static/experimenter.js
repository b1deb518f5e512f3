// The live page. Each run has a card, which is updated in place.
import { byId, fetchWithin, settings as lengths, sleep } from "./common.js"; // how many blocks each group has

const REFRESH = 2, PATIENCE = 5, OBSERVER_PATIENCE = 300; // seconds
const secret = new URLSearchParams(location.search).get("secret");
const cards = new Map();
let runs = [], observed = {};

const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The secret goes in a header, where a proxy's logs do not keep it. */
async function request(path, options = {}, seconds = PATIENCE) {
  const headers = { Authorization: `Bearer ${secret}` };
  const { status, answer } = await fetchWithin(seconds, `experimenter/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server is not answering, so what you see may be out of date.");
  });
  if (status !== 200) throw new Error(answer.error);
  return answer;
}

/** If it fails, the run's card says so until the next try. */
async function act(action, participant, card) {
  card.querySelector(".failure").textContent = "";
  return request(action, { method: "POST", body: JSON.stringify({ participant }) }).catch((error) => {
    card.querySelector(".failure").textContent = `That did not go through. ${error.message}`;
  });
}

function complain(error) {
  Object.assign(byId("offline"), { textContent: error.message, hidden: false });
}

function newCard({ participant }) {
  const card = fromTemplate("run");
  card.querySelector("h2").textContent = participant;
  card.querySelector(".abandon").onclick = () => {
    if (confirm(`End the run of ${participant}? Its trials are kept, marked as abandoned.`)) {
      act("abandon", participant, card);
    }
  };
  card.querySelector(".readmit").onclick = () => {
    if (confirm(`Make a new link for ${participant}? Their present browser will need it to go on.`)) {
      act("readmit", participant, card).then((answer) => answer && showLink(participant, answer.key));
    }
  };
  return card;
}

function showLink(participant, key) {
  byId("link").value = new URL(`./?${new URLSearchParams({ participant })}#key=${key}`, location);
  byId("readmitted").showModal();
  byId("link").select();
}

function whereIs({ status, practice, block, trial, ending, group }) {
  if (status === "complete") return "";
  if (practice) return "in practice";
  const [nextBlock, nextTrial] = ending || !block ? [block + 1, 1] : [block, trial + 1];
  return `block ${nextBlock} of ${lengths[group]}, trial ${nextTrial}`;
}

function ago(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit} ago`;
}

function figureOf({ mapping, ending, curve, right, points, missed }, ideal = []) {
  const figure = fromTemplate("block");
  const [trials] = curve.at(-1);
  const place = ([trial, share]) => `${(120 * (trial - 1)) / Math.max(trials - 1, 1)},${58 - 56 * share}`;
  figure.querySelector(".person").setAttribute("points", curve.map(place).join(" "));
  figure.querySelector(".ideal").setAttribute("points", ideal.map(place).join(" "));
  figure.querySelector("strong").textContent = mapping;
  const facts = [
    counted(trials, "trial"),
    right !== null && `${right} right`,
    points !== null && counted(Math.round(points), "point"),
    missed && `${missed} missed`,
    ending !== "complete" && (ending ?? "unfinished"),
  ];
  figure.querySelector("span").textContent = facts.filter(Boolean).join(", ");
  return figure;
}

function updatedCard(run) {
  if (!cards.has(run.run)) cards.set(run.run, newCard(run));
  const card = cards.get(run.run);
  Object.assign(card.querySelector(".status"), { textContent: run.status, className: `status ${run.status}` });
  card.querySelector(".where").textContent = whereIs(run);
  card.querySelector(".about").textContent = `Group ${run.group} · active ${ago(run.idle)}`;
  card.querySelector(".abandon").hidden = run.status !== "running";
  card.querySelector(".readmit").hidden = run.status === "complete";
  card.querySelector(".blocks").replaceChildren(...run.blocks.map((block, i) => figureOf(block, observed[run.run]?.[i])));
  return card;
}

/** Cards keep their order, so those that stay are never moved, and keep the focus. */
function drawRuns() {
  const wanted = runs.map(updatedCard), list = byId("runs");
  for (const card of [...list.children]) if (!wanted.includes(card)) card.remove();
  wanted.forEach((card, place) => list.children[place] === card || list.insertBefore(card, list.children[place] ?? null));
}

function showOverview(overview) {
  const tally = (group) => overview.groups.filter((row) => row.group === group).map((row) => `${row.runs} ${row.status}`);
  const total = overview.groups.reduce((sum, row) => sum + row.runs, 0);
  runs = overview.runs;
  byId("offline").hidden = true;
  byId("groups").textContent = Object.keys(lengths)
    .map((group) => `Group ${group}: ${tally(group).join(", ") || "nobody yet"}`)
    .join("\n");
  byId("count").textContent = runs.length < total ? `Showing ${runs.length} of ${counted(total, "run")}.` : "";
}

function showObserver({ curves, note }) {
  observed = curves;
  byId("note").textContent = note;
  document.querySelector(".key.ideal").hidden = Boolean(note);
}

async function follow(path, seconds, show, fail) {
  for (;;) {
    await request(`${path}?${new URLSearchParams({ find: byId("find").value.trim() })}`, {}, seconds).then(show, fail);
    drawRuns();
    await sleep(REFRESH);
  }
}

byId("download").href = `experimenter/trials.csv?${new URLSearchParams({ secret })}`;
byId("readmitted").querySelector("button").onclick = () => byId("readmitted").close();
follow("overview", PATIENCE, showOverview, complain);
follow("observer", OBSERVER_PATIENCE, showObserver, () => (byId("note").textContent = "The ideal observer is not answering."));
