// Every view has a URL. It is in the fragment, so the server has one page and needs no rewriting.

export function currentRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  const [section, queue, , key] = path.split("/").map(decode);
  const params = new URLSearchParams(query);
  if (section === "queues" && queue) return { view: key ? "letter" : "queue", queue, key, params };
  return { view: section === "contracts" ? "contracts" : "overview", params };
}

export const queueUrl = (queue, params) => `#/queues/${encodeURIComponent(queue)}${queryOf(params)}`;

export const letterUrl = (queue, key, params) =>
  `${queueUrl(queue)}/letters/${encodeURIComponent(key)}${queryOf(params)}`;

export function queryOf(params) {
  const query = new URLSearchParams(params ?? {}).toString();
  return query ? `?${query}` : "";
}

function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
