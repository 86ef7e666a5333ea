import { ConnectionLost } from "../net/errors.js";
import { toast } from "../ui/feedback.js";

const POLL_MS = 3_000;
const HIDDEN_POLL_MS = 30_000;

/**
 * Ask now and from time to time, and draw whenever the answer differs.
 * @template Answer
 * @param {() => Promise<Answer>} ask
 * @param {(answer: Answer) => void} draw
 * @param {(error: unknown) => void} fail
 * @returns {() => void} stops it
 */
export function poll(ask, draw, fail = toast) {
  let [stopped, drawn, askedAt, asking] = [false, "", -Infinity, false];
  const step = async () => {
    if (asking || (document.hidden && Date.now() - askedAt < HIDDEN_POLL_MS)) return;
    [asking, askedAt] = [true, Date.now()];
    try {
      const answer = await ask();
      const text = JSON.stringify(answer);
      if (!stopped && text !== drawn) draw(answer);
      drawn = text;
    } catch (error) {
      const told = error instanceof ConnectionLost || String(error) === drawn; // the session reports the first
      if (!stopped && !told) fail(error);
      drawn = String(error);
    }
    asking = false;
  };
  const timer = setInterval(step, POLL_MS);
  step();
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}
