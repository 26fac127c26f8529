// What an operator can do. Each action ends in a notice that says what happened.

import { call, download, letterPath, lettersPath, queuePath } from "./api.js";
import { counted, number } from "./format.js";
import { queryOf, queueUrl } from "./routes.js";
import { forget, state, update } from "./state.js";
import { refresh } from "./watch.js";

const tell = (text, tone = "good") => update({ notice: { text, tone } });

const ask = (question) => new Promise((answer) => update({ question: { ...question, answer } }));

export async function setPaused(queue, paused) {
  try {
    await call(`${queuePath(queue)}/${paused ? "pause" : "resume"}`, { body: {} });
    tell(paused ? `Paused ${queue}. A replica that starts later is not paused.` : `Resumed ${queue}.`);
  } catch (error) {
    tell(error.message, "bad");
  }
  await refresh();
}

/** The filter must bound the letters to those that were counted, so that no later one is destroyed unseen. */
export async function changeMany(verb, queue, filter, total) {
  if (!(await confirmed(verb, queue, total))) return;
  const path = `${lettersPath(queue)}/${verb}`;
  const outcome = await runJob(VERBS[verb], total, (options) => call(path, { ...options, body: filter }));
  const done = outcome?.[VERBS[verb].past];
  if (done < total) {
    tell(`${summary(VERBS[verb], done)} The other ${number(total - done)} had already gone.`, "warn");
  }
  await afterChange();
}

export async function changeOne(verb, queue, key, edit = {}) {
  if (verb === "delete" && !(await confirmed(verb, queue, 1))) return;
  const path = `${letterPath(queue, key)}/${verb}`;
  // It is one step at the broker, so it cannot be cancelled.
  const changed = await runJob(VERBS[verb], 1, () => call(path, { body: edit }), false);
  if (changed && state.route.key === key) location.replace(queueUrl(queue, state.route.params));
  if (changed) forget("letter");
  await afterChange();
}

export async function downloadLetters(queue, filter, total) {
  const { keys = [], ...fields } = filter;
  const query = queryOf([...Object.entries(fields), ...keys.map((key) => ["keys", key])]);
  const result = await runJob(VERBS.download, total, (options) =>
    download(`${lettersPath(queue)}/download${query}`, options),
  );
  if (!result) return;
  const href = URL.createObjectURL(result.file);
  Object.assign(document.createElement("a"), { href, download: `${queue}.dead-letters.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const VERBS = {
  replay: { label: "Replay", going: "Replaying", past: "replayed", warning: "Handlers get them again, at attempt 1." },
  delete: { label: "Delete", going: "Deleting", past: "deleted", warning: "This cannot be undone.", destroys: true },
  download: { going: "Downloading", past: "downloaded" },
};

const summary = (verb, done) => `${counted(done, "dead letter")} ${verb.past}.`;

function confirmed(name, queue, total) {
  const { label, warning, destroys } = VERBS[name];
  const title = `${label} ${counted(total, "dead letter")} of ${queue}?`;
  return ask({ title, warning, destroys, label: `${label} ${number(total)}` });
}

/** Returns the result, or nothing if the job failed or was cancelled. */
async function runJob(verb, total, work, cancellable = true) {
  const job = { title: verb.going, total, done: 0, abort: cancellable ? new AbortController() : null };
  const onProgress = ({ done }) => update({ job: Object.assign(job, { done }) });
  update({ job, notice: null });
  try {
    const result = await work({ signal: job.abort?.signal, onProgress });
    tell(summary(verb, result[verb.past]));
    return result;
  } catch (error) {
    const sofar = verb === VERBS.download ? "" : ` At least ${number(job.done)} were ${verb.past}; the rest are kept.`;
    if (job.abort?.signal.aborted) tell(`Cancelled.${sofar}`, "warn");
    else tell(error.message + (job.done ? sofar : ""), "bad");
  } finally {
    update({ job: null });
  }
}

async function afterChange() {
  await refresh();
  forget("search");
  update({ selection: new Set() });
}
