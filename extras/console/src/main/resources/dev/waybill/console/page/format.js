// Turns numbers, times and payloads into text.

const JSON_TOKEN = /"(?:[^"\\]+|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const DEEPEST_INDENT = 40;
const HEX_BYTES = 4096;

export const number = (value) => (value === null ? "–" : Math.round(value).toLocaleString("en"));

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const words = (name) => name.replaceAll("-", " ");

export const plain = (trouble) => trouble.replaceAll("TransportUnavailableException: ", "");

export const rate = (perSecond) => `${perSecond > 0 && perSecond < 10 ? perSecond.toFixed(1) : number(perSecond)}/s`;

/** The time in the browser's zone, as a datetime-local input takes it. */
export function localTime(instant) {
  const time = new Date(instant);
  if (Number.isNaN(time.getTime())) return "";
  return new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** Indents JSON by its tokens, since parsing would round long numbers. Other text stays as it is. */
export function indented(text) {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newline = () => `\n${"  ".repeat(Math.min(depth, DEEPEST_INDENT))}`;
  const layOut = (token) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + newline();
    }
    if (token === "}" || token === "]") {
      depth--;
      return newline() + token;
    }
    if (token === ",") return token + newline();
    return token === ":" ? ": " : token;
  };
  return text.match(JSON_TOKEN).map(layOut).join("");
}

export function hexDump(base64) {
  const bytes = atob(base64);
  const rows = bytes.slice(0, HEX_BYTES).match(/.{1,16}/gs) ?? [];
  const hex = (row) => [...row].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
  const lines = rows.map((row) => `${hex(row).padEnd(47)}  ${row.replace(/[^ -~]/g, ".")}`);
  return [...lines, ...(bytes.length > HEX_BYTES ? ["…"] : [])].join("\n");
}
