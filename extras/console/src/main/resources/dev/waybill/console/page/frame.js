// What surrounds each view: the header, signing in, notices, a running job, and the question before a repair.

import { dropToken, hasToken, setToken } from "./api.js";
import { number } from "./format.js";
import { html, nothing } from "./lit/lit-html.js";
import { empty, time } from "./parts.js";
import { isOperator, state, update } from "./state.js";
import { isRefusal, refresh } from "./watch.js";

export const frame = (view) => html`
  <header>
    <strong>Waybill</strong>
    ${state.overview ? navigation() : nothing}
  </header>
  <main>${staleness()} ${state.overview ? view() : entrance()}</main>
  <aside aria-live="polite">${state.job ? job(state.job) : nothing} ${state.notice ? notice(state.notice) : nothing}</aside>
  ${state.question ? question(state.question) : nothing}`;

function navigation() {
  const onContracts = state.route.view === "contracts";
  const signOut = () => {
    dropToken();
    location.reload();
  };
  return html`
    <nav aria-label="Main">
      <a href="#/" aria-current=${onContracts ? nothing : "page"}>Queues</a>
      <a href="#/contracts" aria-current=${onContracts ? "page" : nothing}>Contracts</a>
    </nav>
    <span class="user">
      <span class="muted">${hasToken() ? "" : `${state.overview.user.name}, `}${isOperator() ? "operator" : "viewer"}</span>
      ${hasToken() ? html`<button type="button" @click=${signOut}>Sign out</button>` : nothing}
    </span>`;
}

function staleness() {
  const { overview, overviewError } = state;
  if (!overviewError || isRefusal(overviewError)) return nothing;
  return html`<p class="panel bad stale" role="alert"><span>
    ${overviewError.message} This page keeps trying. ${overview ? html`Its figures are from ${time(overview.time)}.` : nothing}
  </span></p>`;
}

function entrance() {
  const error = state.overviewError;
  if (!error) return empty("Loading…");
  if (error.status === 403) return html`<h1 tabindex="-1">Closed</h1>${empty(error.message)}`;
  if (error.status !== 401) return nothing;
  const submit = (event) => {
    event.preventDefault();
    setToken(event.target.elements.token.value);
    refresh();
  };
  return html`
    <form class="sign-in" @submit=${submit}>
      <h1>Sign in</h1>
      <label>Token<input name="token" type="password" autocomplete="current-password" required autofocus></label>
      <p class="muted">It is the application's waybill.console.token, or its waybill.console.viewer-token.</p>
      ${hasToken() ? html`<p class="bad" role="alert">That token is wrong.</p>` : nothing}
      <button class="primary">Sign in</button>
    </form>`;
}

const job = ({ title, done, total, abort }) => html`
  <div class="panel job">
    <p>${title}${total > 1 ? `: ${number(done)} of ${number(total)}` : "…"}</p>
    <progress max=${total} value=${done || nothing}></progress>
    ${abort ? html`<button type="button" @click=${() => abort.abort()}>Cancel</button>` : nothing}
  </div>`;

const notice = ({ text, tone }) => html`
  <div class="panel notice ${tone}">
    <p>${text}</p>
    <button type="button" @click=${() => update({ notice: null })}>Dismiss</button>
  </div>`;

function question({ title, warning, label, destroys, answer }) {
  const close = (event) => {
    update({ question: null });
    answer(event.target.returnValue === "yes");
  };
  const choose = (value) => (event) => event.target.closest("dialog").close(value);
  return html`
    <dialog aria-labelledby="question" @close=${close}>
      <h2 id="question">${title}</h2>
      <p>${warning}</p>
      <span class="buttons">
        <button type="button" autofocus @click=${choose("no")}>Cancel</button>
        <button type="button" class=${destroys ? "primary danger" : "primary"} @click=${choose("yes")}>${label}</button>
      </span>
    </dialog>`;
}
