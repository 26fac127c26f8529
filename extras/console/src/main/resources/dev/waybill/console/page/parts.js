// The small pieces that several views show.

import { localTime, plain, rate, words } from "./format.js";
import { html, nothing, svg } from "./lit/lit-html.js";
import { forget, update } from "./state.js";
import { historyOf, POINTS } from "./watch.js";

const TONES = { running: "good", failing: "bad", paused: "warn", "partly-paused": "warn" };

export const badge = (text, tone = TONES[text] ?? "") => html`<span class="badge ${tone}">${words(text)}</span>`;

export const time = (instant) =>
  html`<time datetime=${instant} title=${instant}>${localTime(instant).replace("T", " ")}</time>`;

export const empty = (text) => html`<p class="empty">${text}</p>`;

/** Columns are pairs of a heading and a class. On a phone, each cell is labelled by its own data-label. */
export const table = (name, columns, rows) => html`
  <table class=${name}>
    <thead><tr>${columns.map(([heading, type = ""]) => html`<th scope="col" class=${type}>${heading}</th>`)}</tr></thead>
    <tbody>${rows}</tbody>
  </table>`;

export function reload(slot) {
  forget(slot);
  update();
}

export const failure = (slot, error) => html`
  <div class="panel bad" role="alert">
    <p>${error.message}</p>
    <button type="button" @click=${() => reload(slot)}>Try again</button>
  </div>`;

export function rateGraph(queue) {
  const points = historyOf(queue);
  if (points.length === 0) return html`<span class="muted">measuring</span>`;
  const top = Math.max(1, ...points.map((point) => point.processed));
  const line = (counter) => {
    const path = points.map((point, at) => `${POINTS - points.length + at},${19 - (18 * point[counter]) / top}`);
    return svg`<polyline class=${counter} points=${path.join(" ")} />`;
  };
  const now = points.at(-1);
  return html`
    <span class="rate">
      <span>${rate(now.processed)}${now.failed > 0 ? html`<small class="bad">${rate(now.failed)} fail</small>` : nothing}</span>
      <svg viewBox="0 0 ${POINTS - 1} 20" preserveAspectRatio="none" aria-hidden="true">
        <line x1="0" x2=${POINTS} y1="19" y2="19" />
        ${line("processed")} ${points.some((point) => point.failed > 0) ? line("failed") : nothing}
      </svg>
    </span>`;
}

const PAUSES = {
  operator: "Paused by an operator.",
  breaker: "Paused by its breaker, until an event succeeds.",
  server: "Paused while the server is suspended.",
};

/** Why replicas are not running a queue. */
export const troubles = (replicas) =>
  [...new Set(replicas.flatMap((replica) => [replica.trouble, ...replica.pausedBy.map((reason) => PAUSES[reason])]))]
    .filter(Boolean)
    .map(plain)
    .join(" ");
