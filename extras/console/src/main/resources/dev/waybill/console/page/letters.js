// A queue's dead letters: their causes, a page of them, and the repairs.

import { changeMany, downloadLetters } from "./actions.js";
import { currentFilter, filterForm } from "./filters.js";
import { counted, number } from "./format.js";
import { html, nothing } from "./lit/lit-html.js";
import { empty, failure, reload, table, time } from "./parts.js";
import { letterUrl, queueUrl } from "./routes.js";
import { isOperator, state, update } from "./state.js";

export const lettersSection = (queue) => html`
  <h2>Dead letters</h2>
  ${filterForm()} ${state.search ? searchOutcome(queue, state.search) : nothing}`;

function searchOutcome(queue, { result, error, progress, countAtStart, loadedAt }) {
  if (error) return failure("search", error);
  if (!result) return searching(queue, progress);
  const unfiltered = Object.keys(currentFilter()).length === 0;
  const expected = unfiltered ? result.matched : countAtStart;
  // The server keeps a reading for a second, so an earlier count may be older than the search.
  const changed = state.overviewAt - loadedAt > 1500 && queue.deadLetters !== null && queue.deadLetters !== expected;
  return html`
    ${
      result.matched
        ? found(queue, result)
        : empty(unfiltered ? "There are no dead letters." : "No dead letter matches. Widen or clear the filter.")
    }
    ${changed ? outdated(queue) : nothing}`;
}

const searching = (queue, progress) => html`
  <div class="panel searching" role="status">
    <p>${progress ? `Read ${number(progress.seen)} of ${number(queue.deadLetters)}…` : "Reading the dead letters…"}</p>
    <progress max=${queue.deadLetters || 1} value=${progress?.seen ?? nothing}></progress>
  </div>`;

// A search reads every letter, so it is never repeated unasked.
const outdated = (queue) => html`
  <div class="panel outdated">
    <p>The queue now has ${counted(queue.deadLetters, "dead letter")}.</p>
    <button type="button" @click=${() => reload("search")}>Search again</button>
  </div>`;

function found(queue, { matched, groups, letters, next }) {
  const newest = new Date(Math.max(...groups.map((group) => Date.parse(group.last)))).toISOString();
  const keys = [...state.selection];
  const [filter, total, scope] = keys.length
    ? [{ keys }, keys.length, `${number(keys.length)} selected`]
    : [{ ...currentFilter(), until: newest }, matched, `all ${number(matched)}`];
  const columns = [["Cause"], ["Count", "number"], ["First"], ["Last"]];
  return html`
    ${table(
      "causes",
      columns,
      groups.map((group) => groupRow(queue, group)),
    )}
    <div class="title">
      <h3>${counted(matched, "letter")}, the newest first</h3>
      <span class="buttons">
        ${isOperator() ? repairButtons(queue, filter, total, scope) : nothing}
        <button type="button" ?disabled=${state.job} @click=${() => downloadLetters(queue.name, filter, total)}>Download</button>
      </span>
    </div>
    ${table(
      "letters",
      [[selectAll(letters), "tick"], ["Died"], ["Id"], ["Error"]],
      letters.map((letter) => letterRow(queue, letter)),
    )}
    <nav class="buttons" aria-label="Pages">
      ${state.route.params.has("page") ? html`<a href=${queueUrl(queue.name, currentFilter())}>Newest</a>` : nothing}
      ${next ? html`<a href=${queueUrl(queue.name, { ...currentFilter(), page: next })}>Older</a>` : nothing}
    </nav>`;
}

const repairButtons = (queue, filter, total, scope) => html`
  <button type="button" class="primary" ?disabled=${state.job} @click=${() => changeMany("replay", queue.name, filter, total)}>
    Replay ${scope}
  </button>
  <button type="button" class="danger" ?disabled=${state.job} @click=${() => changeMany("delete", queue.name, filter, total)}>
    Delete ${scope}
  </button>`;

function groupRow(queue, { reason, exception, count, first, last, error }) {
  const filter = { ...currentFilter(), reason, ...(exception && { exception }) };
  return html`
    <tr>
      <th scope="row">
        ${reason === null ? "Other causes" : html`<a href=${queueUrl(queue.name, filter)}>${exception ?? reason}</a>`}
        ${exception ? html`<span class="tag">${reason}</span>` : nothing}
        <small>${error}</small>
      </th>
      <td data-label="Count" class="number strong">${number(count)}</td>
      <td data-label="First">${time(first)}</td>
      <td data-label="Last">${time(last)}</td>
    </tr>`;
}

const letterRow = (queue, letter) => html`
  <tr>
    <td class="tick">${tick(`Select ${letter.id ?? letter.key}`, [letter])}</td>
    <td><a href=${letterUrl(queue.name, letter.key, state.route.params)}>${time(letter.time)}</a></td>
    <td class="id"><code>${letter.id ?? "no id"}</code></td>
    <td class="error">${letter.error}</td>
  </tr>`;

const selectAll = (letters) => tick("Select this page", letters);

function tick(label, letters) {
  const change = (event) => {
    for (const { key } of letters) state.selection[event.target.checked ? "add" : "delete"](key);
    update();
  };
  const checked = letters.every(({ key }) => state.selection.has(key));
  return html`<input type="checkbox" aria-label=${label} .checked=${checked} @change=${change}>`;
}
