// The frame of the page: it follows the server's status, and shows the view that the address names.
//
// A view is a function of the parts of the address. It returns its element and may
// return: onStatus(status), called every second; refresh(), called every other second
// to read its data again; and dirty(), true while it holds an unsaved edit.

import { adoptToken, fetchStatus } from "./api.js";
import { boards } from "./boards.js";
import { card, fill, h, notice, painter, route, sentence } from "./dom.js";
import { lines, log, remember } from "./log.js";
import { overview } from "./overview.js";
import { players } from "./players.js";
import { sessions } from "./sessions.js";
import { stores } from "./stores.js";

const views = { overview, players, sessions, stores, boards, log };
const $ = (selector) => document.querySelector(selector);
let view, address, status, viewFailure, polls = 0;

function locked() {
  const field = h("input.field", { placeholder: "http://127.0.0.1:7778/#token=…", ariaLabel: "Console URL", autocomplete: "off" });
  field.oninput = () => {
    const token = field.value.match(/[A-Z2-7]{26}/)?.[0];
    if (token) location.replace(`#token=${token}`);
  };
  const advice = "Each time the server starts, it logs “console at” and a URL with a new token. Open that URL, or paste it here.";
  return { element: h(".locked", card("This console is locked", h("p", advice), field)), locked: true };
}

function mount(next) {
  view = next;
  viewFailure = null;
  fill($("main"), view.element);
  if (status) view.onStatus?.(status);
  refresh();
}

function navigate() {
  if (adoptToken()) return location.reload();
  if (view?.dirty?.() && !confirm("Discard the edit that you have not saved?")) return history.replaceState(null, "", address);
  address = location.hash;
  let parts = [];
  try {
    parts = route();
  } catch {
    // A malformed address leads to the overview.
  }
  const name = Object.hasOwn(views, parts[0]) ? parts[0] : "overview";
  for (const a of document.querySelectorAll("nav a")) a.ariaCurrent = a.hash === `#${name}` ? "page" : null;
  mount(views[name](...parts.slice(1)));
}

async function refresh() {
  const mine = view;
  if (mine.refreshing) return;
  mine.refreshing = true;
  const failure = await mine.refresh?.().then(() => null, (error) => error.message);
  mine.refreshing = false;
  if (mine === view) viewFailure = failure;
}

const drawAlerts = painter($("#alerts"), (alerts) => alerts.map(([tone, title, detail]) => notice(tone, title, detail && h("pre", detail))));

const unsaved = {
  memory: "This server runs with --memory: nothing is saved.",
  scratch: "This server runs with --scratch: changes never reach the real saves.",
};

function showState(tone, text) {
  Object.assign($("#state"), { className: `state ${tone}`, textContent: text });
}

function showStatus() {
  const name = status.name || "World";
  document.title = `${name} · Console`;
  $("#world").textContent = name;
  Object.assign($("#play"), { href: status.playUrl, hidden: false });
  $("#count-players").textContent = status.players || "";
  $("#count-sessions").textContent = status.sessions || "";
  $("#count-errors").textContent = status.scriptErrors || "";
  if (status.writeFailure) showState("bad", "Writes are failing");
  else if (!status.running) showState("bad", "No scripts running");
  else if (status.problem) showState("warn", "Running older code");
  else showState("good", status.storage === "catalog" ? `Running ${status.place} in a fleet` : "Running");
  drawAlerts([
    status.writeFailure && ["bad", "Writes are failing. They are kept, and tried again.", status.writeFailure],
    status.problem && (status.running ? ["warn", "Not reloaded: the last good code is running.", status.problem] : ["bad", "The world cannot start.", status.problem]),
    unsaved[status.storage] && ["info", unsaved[status.storage]],
    viewFailure && ["bad", sentence(viewFailure)],
  ].filter(Boolean));
}

async function poll() {
  try {
    status = await fetchStatus(lines.at(-1)?.n ?? 0);
  } catch (error) {
    const refused = error.status === 401;
    showState("bad", refused ? "Locked" : "Disconnected");
    drawAlerts(refused && !view.dirty?.() ? [] : [["bad", sentence(error.message)]]);
    if (refused && !view.locked && !view.dirty?.()) mount(locked());
    return;
  }
  if (view.locked) return location.reload(); // another tab has brought the token
  remember(status.log);
  showStatus();
  view.onStatus?.(status);
  if (++polls % 2 === 0) refresh();
}

adoptToken();
navigate();
addEventListener("hashchange", navigate);
addEventListener("beforeunload", (event) => view.dirty?.() && event.preventDefault());
(async () => {
  for (;;) {
    if (!document.hidden || !status) await poll();
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
})();
