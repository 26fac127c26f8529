// One dead letter, and the editor of its payload.

import { changeOne, downloadLetters } from "./actions.js";
import { counted, hexDump, indented } from "./format.js";
import { html, nothing } from "./lit/lit-html.js";
import { empty, failure, time } from "./parts.js";
import { queueUrl } from "./routes.js";
import { isOperator, state, update } from "./state.js";

export function letterView() {
  const { queue, params } = state.route;
  const { result, error } = state.letter ?? {};
  const pending = error ? failure("letter", error) : empty("Looking for it…");
  return html`
    <nav aria-label="Back"><a href="#/">Queues</a> / <a href=${queueUrl(queue, params)}>${queue}</a></nav>
    <div class="title"><h1 tabindex="-1">Dead letter</h1>${result ? buttons(queue, result) : nothing}</div>
    ${result ? details(queue, result) : pending}`;
}

function buttons(queue, letter) {
  const button = (label, action, type = "") =>
    html`<button type="button" class=${type} ?disabled=${state.job || state.letter.editing} @click=${action}>${label}</button>`;
  const repairs = html`
    ${button("Replay", () => changeOne("replay", queue, letter.key), "primary")}
    ${letter.cut ? nothing : button("Edit", () => setEditing(true))}
    ${button("Delete", () => changeOne("delete", queue, letter.key), "danger")}`;
  return html`<span class="buttons">
    ${isOperator() ? repairs : nothing} ${button("Download", () => downloadLetters(queue, { keys: [letter.key] }, 1))}
  </span>`;
}

const details = (queue, letter) => html`
  <p class="panel bad">${letter.error}</p>
  ${pairs([
    ["Reason", letter.reason],
    ["Died", time(letter.time)],
    ["Attempts", letter.attempts],
    ["Id", letter.id ?? "none"],
  ])}
  <h2>Payload <span class="tag">${counted(letter.size, "byte")}</span></h2>
  ${state.letter.editing ? editor(queue, letter) : html`<pre class="payload" tabindex="0">${payload(letter)}</pre>`}
  ${letter.cut ? html`<p class="muted">This is only its start. Download the letter for all of it.</p>` : nothing}
  <h2>Stack trace</h2>
  ${letter.stackTrace ? html`<pre class="trace" tabindex="0">${letter.stackTrace}</pre>` : empty("None was kept.")}
  <h2>Headers</h2>
  ${Object.keys(letter.headers).length ? pairs(Object.entries(letter.headers)) : empty("It has none.")}`;

const pairs = (entries) =>
  html`<dl class="pairs">${entries.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

// Kept with the letter, since the page is drawn again every few seconds.
function payload(letter) {
  letter.shown ??= "text" in letter ? indented(letter.text) : hexDump(letter.base64);
  return letter.shown;
}

function editor(queue, letter) {
  const submit = (event) => {
    event.preventDefault();
    changeOne("replay", queue, letter.key, { text: event.target.elements.payload.value });
  };
  return html`
    <form class="editor" @submit=${submit}>
      <textarea name="payload" aria-label="Payload" rows="14" spellcheck="false" .value=${"text" in letter ? payload(letter) : ""}></textarea>
      <p class="muted">It is checked against the handler's contract first. If it passes, it replaces the original for good.</p>
      <span class="buttons">
        <button class="primary" ?disabled=${state.job}>Replay with this payload</button>
        <button type="button" @click=${() => setEditing(false)}>Cancel</button>
      </span>
    </form>`;
}

function setEditing(editing) {
  state.letter.editing = editing;
  update();
  document.querySelector(editing ? "textarea" : ".payload").focus();
}
