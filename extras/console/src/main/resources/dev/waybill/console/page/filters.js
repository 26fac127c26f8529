// The form that narrows a queue's dead letters. Its values live in the URL.

import { localTime } from "./format.js";
import { html, nothing } from "./lit/lit-html.js";
import { reload } from "./parts.js";
import { queueUrl } from "./routes.js";
import { state } from "./state.js";

const TEXTS = { text: "Text", id: "Id", reason: "Reason", exception: "Exception" };
const TIMES = { since: "From", until: "To" };

export const currentFilter = () =>
  Object.fromEntries(
    [...state.route.params].filter(([name, value]) => (name in TEXTS || name in TIMES) && value.trim()),
  );

export function filterForm() {
  const filter = currentFilter();
  const field = (name, label, type, value) => html`
    <label>${label}<input name=${name} type=${type} step="1" spellcheck="false" .value=${value}></label>`;
  return html`
    <form class="filters" role="search" @submit=${apply}>
      ${Object.entries(TEXTS).map(([name, label]) => field(name, label, "search", filter[name] ?? ""))}
      ${Object.entries(TIMES).map(([name, label]) => field(name, label, "datetime-local", localTime(filter[name])))}
      <span class="buttons">
        <button>Search</button>
        ${Object.keys(filter).length ? html`<a href=${queueUrl(state.route.queue)}>Clear</a>` : nothing}
      </span>
    </form>`;
}

function apply(event) {
  event.preventDefault();
  // The form has whole seconds, and "To" includes all of its last one.
  const instant = (name, value) => new Date(Date.parse(value) + (name === "until" ? 999 : 0)).toISOString();
  const fields = [...new FormData(event.target)]
    .filter(([, value]) => value.trim())
    .map(([name, value]) => [name, name in TIMES ? instant(name, value) : value]);
  const url = queueUrl(state.route.queue, fields);
  if (url === location.hash) reload("search");
  else location.hash = url;
}
