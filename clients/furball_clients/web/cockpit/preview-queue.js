/** @import * as wire from "../net/protocol.js" */
import { describeError } from "../ui/error-text.js";

const PAUSE_MS = 40;

/** @typedef {{order: wire.Order, preview?: wire.Preview, problem?: string}} PreviewResult */

/** Requests previews one at a time. An order that is replaced while it waits is never sent. */
export class PreviewQueue {
  /** @type {wire.Order | undefined} */
  #waiting;
  #busy = false;
  #generation = 0;

  /**
   * @param {(order: wire.Order) => Promise<wire.Preview>} preview
   * @param {(previewResult: PreviewResult) => void} onResult
   */
  constructor(preview, onResult) {
    this.preview = preview;
    this.onResult = onResult;
  }

  /** @param {wire.Order} order */
  async ask(order) {
    this.#waiting = order;
    if (this.#busy) return;
    this.#busy = true;
    while (this.#waiting) {
      const [asked, generation] = [this.#waiting, this.#generation];
      this.#waiting = undefined;
      const answer = await this.preview(asked).then(
        (preview) => ({ preview }),
        (error) => ({ problem: describeError(error) }),
      );
      // An outdated path is better than none during a drag, but an outdated refusal would mislead.
      if (generation === this.#generation && !(this.#waiting && "problem" in answer))
        this.onResult({ order: asked, ...answer });
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    this.#busy = false;
  }

  /** Ignores the answers that are still to come, as when their turn is over. */
  cancel() {
    this.#waiting = undefined;
    this.#generation++;
  }
}
