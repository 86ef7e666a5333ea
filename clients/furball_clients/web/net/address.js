/** The URLs of a server's nodes and replays. */

const DEFAULT_PORT = "8765";

/**
 * Returns the websocket's URL for `host`, `host:port`, or an http(s) or ws(s) URL with or without `/ws`.
 * @param {string | URL} address
 */
export function socketUrl(address) {
  const typed = String(address).trim();
  const bare = !typed.includes("://");
  const problem = `"${typed}" is not a server's address: give host:port, or an http or ws URL`;
  let url;
  try {
    url = new URL(bare ? `ws://${typed}` : typed.replace(/^http/i, "ws"));
  } catch (cause) {
    throw new TypeError(problem, { cause });
  }
  if (url.protocol !== "ws:" && url.protocol !== "wss:") throw new TypeError(problem);
  if (bare && !/:\d+(\/|\?|$)/.test(typed)) url.port = DEFAULT_PORT;
  url.pathname = `${url.pathname.replace(/\/+$/, "").replace(/\/ws$/, "")}/ws`;
  url.hash = "";
  return url;
}

/**
 * Adds the query by which a proxy routes a URL to one node.
 * @param {URL} url
 * @param {string} node
 */
export function onNode(url, node) {
  const routed = new URL(url);
  routed.searchParams.set("node", node);
  return routed;
}

/**
 * Returns the node that a match id names, if it names one.
 * @param {string} match
 */
export function nodeOf(match) {
  return /^(\d+)-/.exec(match)?.[1];
}

/**
 * Returns the HTTP URL of a match's replay, or of its debrief.
 * @param {URL} url the websocket's URL
 * @param {string} match
 * @param {"replays" | "debriefs"} folder
 */
export function replayUrl(url, match, folder = "replays") {
  const replay = new URL(`${folder}/${encodeURIComponent(match)}`, url.href.replace(/^ws/, "http"));
  const node = nodeOf(match);
  return node ? onNode(replay, node) : replay;
}
