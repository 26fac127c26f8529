// The first view: what is wrong, and every queue.

import { counted, number, plain, words } from "./format.js";
import { repeat } from "./lit/directives/repeat.js";
import { html, nothing } from "./lit/lit-html.js";
import { badge, empty, rateGraph, table, troubles } from "./parts.js";
import { queueUrl } from "./routes.js";
import { state } from "./state.js";

const COLUMNS = [
  ["Queue"],
  ["State"],
  ["Backlog", "number"],
  ["Rate", "number"],
  ["In hand", "number"],
  ["Dead letters", "number"],
];

export function overviewView() {
  const { queues, transports } = state.overview;
  return html`
    <h1 tabindex="-1">Queues</h1>
    <p class="verdict">${verdict(queues, transports)}</p>
    ${
      queues.length
        ? table(
            "queues",
            COLUMNS,
            repeat(queues, (queue) => queue.name, queueRow),
          )
        : empty("This application consumes nothing. List its patterns in waybill.consume, or set that to *.")
    }
    <h2>Transports</h2>
    ${table("transports", [["Name"], ["Type"], ["State"]], transports.map(transportRow))}`;
}

function verdict(queues, transports) {
  const having = (...states) => queues.filter((queue) => states.includes(queue.state)).length;
  const findings = [
    [transports.filter((transport) => transport.trouble).length, "transport", " down", "bad"],
    [having("failing"), "queue", " failing", "bad"],
    [having("paused", "partly-paused"), "queue", " paused", "warn"],
    [having("standing-by"), "queue", " with no known owner", "warn"],
    [queues.reduce((sum, queue) => sum + queue.deadLetters, 0), "dead letter", "", "bad"],
  ].filter(([count]) => count > 0);
  return findings.length
    ? findings.map(([count, noun, what, tone]) => badge(counted(count, noun) + what, tone))
    : badge("Nothing needs attention", "good");
}

const isDown = (name) => state.overview.transports.some((transport) => transport.name === name && transport.trouble);

const queueRow = (queue) => html`
  <tr>
    <th scope="row">
      <a href=${queueUrl(queue.name)}>${queue.name}</a>
      ${queue.kind === "events" ? nothing : html`<span class="tag">${words(queue.kind)}</span>`}
      <small>${isDown(queue.transport) ? "Its transport is down." : troubles(queue.replicas)}</small>
    </th>
    <td data-label="State">${badge(queue.state)}</td>
    <td data-label="Backlog" class="number">${number(queue.backlog)}</td>
    <td data-label="Rate" class="number">${rateGraph(queue)}</td>
    <td data-label="In hand" class="number">${number(queue.inHand)}</td>
    <td data-label="Dead letters" class="number ${queue.deadLetters ? "bad strong" : ""}">${number(queue.deadLetters)}</td>
  </tr>`;

const transportRow = ({ name, type, trouble }) => html`
  <tr>
    <th scope="row">
      ${name}
      ${trouble ? html`<small>${plain(trouble)}. Waybill reconnects by itself once the broker is in reach.</small>` : nothing}
    </th>
    <td data-label="Type">${type}</td>
    <td data-label="State">${trouble ? badge("down", "bad") : badge("up", "good")}</td>
  </tr>`;
