/** Loads the cockpit and the viewer on demand, so that the first screen shows sooner. */

/**
 * A screen's modules could not be fetched. Only a reload helps: some browsers never retry a failed module,
 * and an upgraded server no longer has the old one.
 */
export class ScreenLoadError extends Error {}

export function loadCockpit() {
  return import("../cockpit/index.js").catch(throwLoadError);
}

export function loadViewer() {
  return import("../viewer/index.js").catch(throwLoadError);
}

/** Fetches the cockpit in the background. A failure is ignored here, and reported by `loadCockpit`. */
export function preloadCockpit() {
  loadCockpit().catch(() => {});
}

/**
 * @param {unknown} cause
 * @returns {never}
 */
function throwLoadError(cause) {
  throw new ScreenLoadError("The connection dropped, or the server has been upgraded.", { cause });
}
