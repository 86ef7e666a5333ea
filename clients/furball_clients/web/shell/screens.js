/** The big screens, fetched only when they may be wanted, so that the first one shows sooner. */

/** Some browsers never ask twice for a module, and an upgraded server no longer has it: only a reload helps. */
export class ScreenMissing extends Error {}

export function loadCockpit() {
  return import("../cockpit/index.js").catch(missing);
}

export function loadViewer() {
  return import("../viewer/index.js").catch(missing);
}

/** Fetch the cockpit while the player reads. If that fails, `loadCockpit` says so when it matters. */
export function warmCockpit() {
  loadCockpit().catch(() => {});
}

/**
 * @param {unknown} cause
 * @returns {never}
 */
function missing(cause) {
  throw new ScreenMissing("The connection dropped, or the server has been upgraded.", { cause });
}
