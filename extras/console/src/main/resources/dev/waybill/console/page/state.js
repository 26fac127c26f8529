// What the page knows. Views are drawn from this alone, so a refresh disturbs nothing that the operator is doing.

import { call } from "./api.js";

export const state = {
  route: null,
  overview: null,
  overviewError: null,
  overviewAt: 0,
  search: null,
  letter: null,
  contracts: null,
  selection: new Set(),
  job: null,
  question: null,
  notice: null,
};

let draw = () => {};

export function onUpdate(listener) {
  draw = listener;
}

export function update(changes) {
  Object.assign(state, changes);
  draw();
}

/** Loads a path into a slot of the state, unless that has it already. It gives up on what the slot was loading. */
export async function load(slot, path, extras) {
  if (state[slot]?.path === path) return;
  state[slot]?.abort.abort();
  const loading = { path, abort: new AbortController(), ...extras };
  const set = (changes) => {
    Object.assign(loading, changes);
    draw();
  };
  update({ [slot]: loading });
  try {
    const result = await call(path, { signal: loading.abort.signal, onProgress: (progress) => set({ progress }) });
    set({ result, loadedAt: Date.now() });
  } catch (error) {
    set({ error });
  }
}

/** Makes the next load of a slot ask again. */
export function forget(slot) {
  state[slot]?.abort.abort();
  state[slot] = null;
}

export const queueNamed = (name) => state.overview.queues.find((queue) => queue.name === name);

export const isOperator = () => state.overview.user.operator;
