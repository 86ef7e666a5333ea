/** What an exported page runs. */
import { Replay } from "./replay.js";
import { mountReplay } from "./replay-screen.js";

/**
 * @param {HTMLElement} root
 * @param {string} lines the replay's
 */
export function start(root, lines) {
  mountReplay(root, { replay: new Replay(lines) });
}
