// Keeps the overview fresh while the page is visible, and works out each queue's rate.

import { call } from "./api.js";
import { update } from "./state.js";

const EVERY_MILLIS = 2000;
const TIMEOUT_MILLIS = 8000;
export const POINTS = 45;

const histories = new Map();
let timer;
let latest = 0;

/** Each point has the deliveries and the failures a second, the newest last. */
export const historyOf = (queue) => histories.get(queue.name)?.points ?? [];

export async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  const changes = await call("queues", { signal: AbortSignal.timeout(TIMEOUT_MILLIS) }).then(
    (overview) => ({ overview, overviewError: null, overviewAt: Date.now() }),
    (error) => (isRefusal(error) ? { overview: null, overviewError: error } : { overviewError: error }),
  );
  if (turn !== latest) return;
  for (const queue of changes.overview?.queues ?? []) record(queue, Date.parse(changes.overview.time));
  update(changes);
  if (!document.hidden && !isRefusal(changes.overviewError)) timer = setTimeout(refresh, EVERY_MILLIS);
}

export const isRefusal = (error) => error?.status === 401 || error?.status === 403;

// Replicas come and go, so only those in both readings count.
function record(queue, time) {
  const before = histories.get(queue.name);
  const seconds = (time - (before?.time ?? time)) / 1000;
  if (before && seconds < 1) return;
  const growth = (counter) =>
    queue.replicas.reduce((sum, replica) => {
      const earlier = before.replicas.find(({ id }) => id === replica.id) ?? replica;
      return sum + Math.max(0, replica[counter] - earlier[counter]) / seconds;
    }, 0);
  const points = before ? [...before.points, { processed: growth("processed"), failed: growth("failed") }] : [];
  histories.set(queue.name, { time, replicas: queue.replicas, points: points.slice(-POINTS) });
}
