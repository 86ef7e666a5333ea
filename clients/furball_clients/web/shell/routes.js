/** The part of the address after `#`, which browsers never send to a server. docs/play/browser.md lists the forms. */

/**
 * @typedef {Partial<Record<"match" | "seat" | "key" | "creator" | "watch" | "replay" | "fly" | "fill" | "show", string>>} Route
 */

/** @returns {Route} */
export function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Route} route */
export function linkTo(route) {
  const given = /** @type {string[][]} */ (Object.entries(route).filter(([, value]) => value));
  return new URL(`#${new URLSearchParams(given)}`, location.origin + location.pathname).href;
}

/**
 * @param {Route} route
 * @param {{replace?: boolean}} options `replace` keeps Back from landing on a step that is done with
 */
export function go(route, { replace = false } = {}) {
  const link = linkTo(route);
  if (replace || link === location.href) history.replaceState(null, "", link);
  else history.pushState(null, "", link);
  // Later, since the caller may be the screen that this unmounts.
  queueMicrotask(() => dispatchEvent(new HashChangeEvent("hashchange")));
}

/**
 * Change the address and leave the screen as it is.
 * @param {Route} route
 */
export function relabel(route) {
  history.replaceState(null, "", linkTo(route));
}

export function toLobby() {
  go({});
}

/** Show the present address afresh. */
export function again() {
  go(currentRoute(), { replace: true });
}
