// The live page. Each run has a card, which is updated in place.
import { byId, sleep } from "./common.js";

const REFRESH = 2; // seconds
const lengths = JSON.parse(byId("settings").textContent); // how many blocks each group has
const secret = new URLSearchParams(location.search).get("secret");
const cards = new Map();
let runs = [], observed = {};

const urlOf = (path, query = {}) => `experimenter/${path}?${new URLSearchParams({ secret, ...query })}`;
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server is not answering.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const act = (action, participant) => request(urlOf(action), { method: "POST", body: JSON.stringify({ participant }) });

function complain(error) {
  Object.assign(byId("offline"), { textContent: error.message, hidden: false });
}

function newCard({ participant }) {
  const card = fromTemplate("run");
  card.querySelector("h2").textContent = participant;
  card.querySelector(".abandon").onclick = () => {
    if (confirm(`End the run of ${participant}? Its trials are kept, marked as abandoned.`)) {
      act("abandon", participant).catch(complain);
    }
  };
  card.querySelector(".readmit").onclick = () => {
    if (confirm(`Make a new link for ${participant}? Their present browser will need it to go on.`)) {
      act("readmit", participant).then(({ key }) => showLink(participant, key), complain);
    }
  };
  return card;
}

function showLink(participant, key) {
  byId("link").value = new URL(`./?${new URLSearchParams({ participant })}#key=${key}`, location);
  byId("readmitted").showModal();
  byId("link").select();
}

function whereIs({ status, block, trial, ending, group }) {
  if (status === "complete") return "";
  const [nextBlock, nextTrial] = ending || !block ? [block + 1, 1] : [block, trial + 1];
  return `block ${nextBlock} of ${lengths[group]}, trial ${nextTrial}`;
}

function ago(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit} ago`;
}

function figureOf({ mapping, ending, curve }, ideal = []) {
  const figure = fromTemplate("block");
  const [trials] = curve.at(-1);
  const place = ([trial, share]) => `${(120 * (trial - 1)) / Math.max(trials - 1, 1)},${58 - 56 * share}`;
  figure.querySelector(".person").setAttribute("points", curve.map(place).join(" "));
  figure.querySelector(".ideal").setAttribute("points", ideal.map(place).join(" "));
  figure.querySelector("strong").textContent = mapping;
  figure.querySelector("span").textContent = counted(trials, "trial") + { complete: "", capped: ", capped", null: ", unfinished" }[ending];
  return figure;
}

function updatedCard(run) {
  if (!cards.has(run.run)) cards.set(run.run, newCard(run));
  const card = cards.get(run.run);
  Object.assign(card.querySelector(".status"), { textContent: run.status, className: `status ${run.status}` });
  card.querySelector(".where").textContent = whereIs(run);
  card.querySelector(".about").textContent = `Group ${run.group} · active ${ago(run.idle)}`;
  card.querySelector(".abandon").hidden = run.status !== "running";
  card.querySelector(".blocks").replaceChildren(...run.blocks.map((block, i) => figureOf(block, observed[run.run]?.[i])));
  return card;
}

function drawRuns() {
  const wanted = runs.map(updatedCard);
  const shown = byId("runs").children;
  if (wanted.length !== shown.length || wanted.some((card, i) => card !== shown[i])) {
    byId("runs").replaceChildren(...wanted);
  }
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
}

async function follow(path, show, fail) {
  for (;;) {
    await request(urlOf(path, { find: byId("find").value.trim() })).then(show, fail);
    drawRuns();
    await sleep(REFRESH);
  }
}

byId("download").href = urlOf("trials.csv");
byId("readmitted").querySelector("button").onclick = () => byId("readmitted").close();
follow("overview", showOverview, complain);
follow("observer", showObserver, () => (byId("note").textContent = "The ideal observer is not answering."));
