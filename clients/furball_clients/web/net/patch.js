/**
 * Applies a JSON Merge Patch (RFC 7386). `old` is not changed, and the result shares its unchanged parts.
 * @template {object} Document
 * @param {Document} old
 * @param {object} patch
 * @returns {Document}
 */
export function applyPatch(old, patch) {
  // A Map, because a scenario may name a team or a card "__proto__".
  const fields = new Map(Object.entries(old));
  for (const [key, value] of Object.entries(patch)) {
    const before = fields.get(key);
    if (value === null) fields.delete(key);
    else fields.set(key, isMap(value) ? applyPatch(isMap(before) ? before : {}, value) : value);
  }
  return /** @type {Document} */ (Object.fromEntries(fields));
}

/** @param {unknown} value */
function isMap(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
