import { h } from "./dom.js";

/**
 * Shows a player's name. That of an access token's holder is in a frame, which no characters can imitate.
 * @param {string} name
 * @param {boolean | undefined} verified
 */
export function playerName(name, verified, className = "") {
  if (!verified) return h("bdi", { class: className, title: name }, name);
  const title = `${name} has an access token`;
  return h("bdi", { class: `${className} verified`, title, role: "group", "aria-label": "Verified" }, name);
}
