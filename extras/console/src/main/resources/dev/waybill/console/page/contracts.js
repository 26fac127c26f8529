// Every handler and client method of the application.

import { html, nothing } from "./lit/lit-html.js";
import { empty, failure, table } from "./parts.js";
import { state } from "./state.js";

const COLUMNS = [["Pattern"], ["Version", "number"], ["Content"], ["Role"], ["Method"]];
const ROLES = { handler: "handles it", client: "sends it", "idle-handler": "idle: not in waybill.consume" };

export const contractsView = () => html`<h1 tabindex="-1">Contracts</h1>${list(state.contracts ?? {})}`;

function list({ result, error }) {
  if (error) return failure("contracts", error);
  if (!result) return empty("Loading…");
  return result.contracts.length
    ? table("contracts", COLUMNS, result.contracts.map(row))
    : empty(
        "This application has no handler and no client. A handler's class needs a scope, such as @ApplicationScoped.",
      );
}

const row = (contract) => html`
  <tr>
    <th scope="row">
      ${contract.pattern} ${contract.request ? html`<span class="tag">request</span>` : nothing}
      ${contract.destination === contract.pattern ? nothing : html`<span class="tag">topic ${contract.destination}</span>`}
    </th>
    <td data-label="Version" class="number">${contract.version}</td>
    <td data-label="Content">${contract.content}</td>
    <td data-label="Role">${ROLES[contract.role]}</td>
    <td data-label="Method" class="wide"><code>${contract.method}</code></td>
  </tr>`;
