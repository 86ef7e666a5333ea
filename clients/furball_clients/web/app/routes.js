/** Routes: the part of the URL after `#`, which browsers never send to a server. */

/**
 * @typedef {Partial<Record<"match" | "seat" | "key" | "creator" | "watch" | "replay" | "debrief" | "turn" | "fly" | "fill" | "wingman" | "show" | "token" | "guest" | "name", string>>} Route
 */

/** @returns {Route} */
export function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/**
 * Returns the full URL of a route.
 * @param {Route} route
 */
export function linkTo(route) {
  const given = /** @type {string[][]} */ (Object.entries(route).filter(([, value]) => value));
  return new URL(`#${new URLSearchParams(given)}`, location.origin + location.pathname).href;
}

/**
 * Goes to a route, and shows its screen.
 * @param {Route} route
 * @param {{replace?: boolean}} options `replace` drops the current entry from the browser's history
 */
export function navigate(route, { replace = false } = {}) {
  const link = linkTo(route);
  if (replace || link === location.href) history.replaceState(null, "", link);
  else history.pushState(null, "", link);
  // Later, since the caller may be the screen that this unmounts.
  queueMicrotask(() => dispatchEvent(new HashChangeEvent("hashchange")));
}

/**
 * Changes the URL without changing the screen.
 * @param {Route} route
 */
export function replaceAddress(route) {
  history.replaceState(null, "", linkTo(route));
}

export function goToLobby() {
  navigate({});
}

/** Shows the current route again from the start. */
export function reloadRoute() {
  navigate(currentRoute(), { replace: true });
}
