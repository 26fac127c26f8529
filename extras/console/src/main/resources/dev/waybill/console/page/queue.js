// One queue: its counts, its replicas, and its dead letters.

import { setPaused } from "./actions.js";
import { number, words } from "./format.js";
import { lettersSection } from "./letters.js";
import { html, nothing } from "./lit/lit-html.js";
import { badge, empty, rateGraph, table, troubles } from "./parts.js";
import { isOperator, queueNamed, state } from "./state.js";

const COLUMNS = [["Replica"], ["State"], ["In hand", "number"], ["Processed", "number"], ["Failed", "number"]];

export function queueView() {
  const queue = queueNamed(state.route.queue);
  return html`
    <nav aria-label="Back"><a href="#/">Queues</a></nav>
    <div class="title">
      <h1 tabindex="-1">${state.route.queue}</h1>
      ${queue ? html`${badge(queue.state)} ${isOperator() ? pauseButtons(queue) : nothing}` : nothing}
    </div>
    ${queue ? details(queue) : empty("This application has no such queue. Go back, and choose one from the list.")}`;
}

// One button turns from Pause to Resume, so that it keeps the focus.
function pauseButtons(queue) {
  const paused = queue.replicas.filter((replica) => replica.pausedBy.includes("operator")).length;
  const button = (pause) =>
    html`<button type="button" @click=${() => setPaused(queue.name, pause)}>${pause ? "Pause" : "Resume"}</button>`;
  return html`<span class="buttons">
    ${paused > 0 && paused < queue.replicas.length ? button(true) : nothing} ${button(paused === 0)}
  </span>`;
}

const details = (queue) => html`
  <p class="muted">Kind: ${words(queue.kind)}. Transport: ${queue.transport}.</p>
  <dl class="figures">
    <div><dt>Backlog</dt><dd>${number(queue.backlog)}</dd></div>
    <div><dt>Rate</dt><dd>${rateGraph(queue)}</dd></div>
    <div><dt>In hand</dt><dd>${number(queue.inHand)}</dd></div>
    <div><dt>Dead letters</dt><dd class=${queue.deadLetters ? "bad" : ""}>${number(queue.deadLetters)}</dd></div>
  </dl>
  ${table("replicas", COLUMNS, queue.replicas.map(replicaRow))}
  ${queue.kind === "requests" || queue.kind === "broadcast" ? nothing : lettersSection(queue)}`;

const replicaRow = (replica) => html`
  <tr>
    <th scope="row">
      ${replica.host} <code>${replica.id.slice(0, 8)}</code>
      ${replica.self ? html`<span class="tag">serves this page</span>` : nothing}
      <small>${troubles([replica])}</small>
    </th>
    <td data-label="State">${badge(replica.state)}</td>
    <td data-label="In hand" class="number">${number(replica.inHand)}</td>
    <td data-label="Processed" class="number">${number(replica.processed)}</td>
    <td data-label="Failed" class="number">${number(replica.failed)}</td>
  </tr>`;
