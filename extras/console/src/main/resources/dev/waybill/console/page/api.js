// Calls the JSON API. Every failure becomes an error whose message is fit for the operator.

const ROOT = new URL("../api/", import.meta.url);
const TOKEN = `waybill-token ${ROOT.pathname}`;
const NO_ANSWER = "The application does not answer. Check that it is running, and that you are still signed in.";

class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

// A header cannot hold other characters, and no valid token has any.
export const setToken = (token) => sessionStorage.setItem(TOKEN, token.trim().replace(/[^!-~]/g, "?"));

export const dropToken = () => sessionStorage.removeItem(TOKEN);

export const queuePath = (queue) => `queues/${encodeURIComponent(queue)}`;

export const lettersPath = (queue) => `${queuePath(queue)}/dead-letters`;

export const letterPath = (queue, key) => `${lettersPath(queue)}/${encodeURIComponent(key)}`;

/** Sends a POST if there is a body. Reports each line of progress, and returns the last line. */
export async function call(path, { body, signal, onProgress } = {}) {
  let last;
  await eachLine(await send(path, body, signal), signal, (text) => {
    last = JSON.parse(text);
    if (last.progress) onProgress?.(last.progress);
  });
  if (!last || last.progress) throw new ApiError(NO_ANSWER);
  if (isError(last)) throw new ApiError(last.error);
  return last;
}

/** Returns the letters as a file, and reports how many have come. */
export async function download(path, { signal, onProgress }) {
  const lines = [];
  await eachLine(await send(path, undefined, signal), signal, (text) => {
    if (text.startsWith('{"error"')) throw new ApiError(JSON.parse(text).error);
    lines.push(`${text}\n`);
    if (lines.length % 1000 === 0) onProgress({ done: lines.length });
  });
  return { downloaded: lines.length, file: new Blob(lines, { type: "application/x-ndjson" }) };
}

// A dead letter has an error of its own.
const isError = (line) => "error" in line && !("key" in line);

async function send(path, body, signal) {
  const headers = {};
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem(TOKEN)}`;
  if (body) headers["Content-Type"] = "application/json";
  const request = { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body), signal };
  const response = await fetch(new URL(path, ROOT), request).catch(() => null);
  if (response?.ok && response.headers.get("Content-Type")?.includes("json")) return response;
  const problem = await response?.json().catch(() => null);
  throw new ApiError(problem?.error ?? NO_ANSWER, response?.status);
}

async function eachLine(response, signal, action) {
  const reader = response.body.pipeThrough(new TextDecoderStream(), { signal }).getReader();
  const next = () => reader.read().catch(() => Promise.reject(new ApiError(NO_ANSWER)));
  let rest = "";
  for (let chunk = await next(); !chunk.done; chunk = await next()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    lines.forEach(action);
  }
}
