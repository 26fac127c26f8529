// Starts the page, follows its URL, and loads what the current view needs.

import { letterPath, lettersPath, setToken } from "./api.js";
import { contractsView } from "./contracts.js";
import { frame } from "./frame.js";
import { letterView } from "./letter.js";
import { render } from "./lit/lit-html.js";
import { overviewView } from "./overview.js";
import { queueView } from "./queue.js";
import { currentRoute, queryOf } from "./routes.js";
import { forget, load, onUpdate, queueNamed, state, update } from "./state.js";
import { refresh } from "./watch.js";

const VIEWS = { overview: overviewView, queue: queueView, letter: letterView, contracts: contractsView };
const scrollPositions = new Map();

function draw() {
  const focused = document.activeElement;
  render(frame(VIEWS[state.route.view]), document.body);
  // A row that moves to another place loses the focus.
  if (document.activeElement === document.body) focused?.focus({ preventScroll: true });
  document.querySelector("dialog:not([open])")?.showModal();
  document.title = [state.route.queue, "Waybill"].filter(Boolean).join(" · ");
  if (state.overview) loadView(state.route);
}

function loadView({ view, queue: name, key, params }) {
  const queue = queueNamed(name);
  if (view === "contracts") load("contracts", "contracts");
  if (view === "letter") load("letter", letterPath(name, key));
  if (view === "queue" && queue && queue.kind !== "requests" && queue.kind !== "broadcast") {
    load("search", lettersPath(name) + queryOf(params), { countAtStart: queue.deadLetters });
  }
}

// A link may carry the token in its fragment, which no server or proxy sees.
function takeToken() {
  const { params } = currentRoute();
  if (!params.has("token")) return false;
  setToken(params.get("token"));
  params.delete("token");
  history.replaceState(null, "", location.hash.split("?")[0] + queryOf(params));
  return true;
}

function navigate(event) {
  if (takeToken()) refresh();
  const [before, route] = [state.route, currentRoute()];
  scrollPositions.set(new URL(event.oldURL).hash, scrollY);
  // A search and its selection outlive a look at one of its letters, and nothing else.
  if (route.queue !== before.queue || route.params.toString() !== before.params.toString()) {
    forget("search");
    state.selection = new Set();
  }
  forget("letter");
  update({ route, notice: before.view === "letter" && state.notice?.tone === "good" ? state.notice : null });
  if (route.view !== before.view || route.queue !== before.queue) {
    document.querySelector("h1")?.focus({ preventScroll: true });
    scrollTo(0, scrollPositions.get(location.hash) ?? 0);
  }
}

history.scrollRestoration = "manual";
takeToken();
onUpdate(draw);
update({ route: currentRoute() });
refresh();
addEventListener("hashchange", navigate);
addEventListener("visibilitychange", () => document.hidden || refresh());
// Leaving would cancel the job.
addEventListener("beforeunload", (event) => state.job && event.preventDefault());
