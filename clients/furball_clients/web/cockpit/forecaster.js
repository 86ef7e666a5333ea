/** @import * as wire from "../net/protocol.js" */

const PAUSE_MS = 40;

/** @typedef {{order: wire.Order, preview?: wire.Preview, problem?: string}} Forecast */

/** Asks for previews one at a time. Orders that were overtaken while it waited are never sent. */
export class Forecaster {
  /** @type {wire.Order | undefined} */
  #waiting;
  #busy = false;
  #era = 0;

  /**
   * @param {(order: wire.Order) => Promise<wire.Preview>} preview
   * @param {(forecast: Forecast) => void} onForecast
   */
  constructor(preview, onForecast) {
    this.preview = preview;
    this.onForecast = onForecast;
  }

  /** @param {wire.Order} order */
  async ask(order) {
    this.#waiting = order;
    if (this.#busy) return;
    this.#busy = true;
    while (this.#waiting) {
      const [asked, era] = [this.#waiting, this.#era];
      this.#waiting = undefined;
      const answer = await this.preview(asked).then(
        (preview) => ({ preview }),
        (error) => ({ problem: error.message }),
      );
      // A path that lags a drag a little is better than none, but an overtaken refusal would mislead.
      if (era === this.#era && !(this.#waiting && "problem" in answer))
        this.onForecast({ order: asked, ...answer });
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    this.#busy = false;
  }

  /** Drop the answers still to come, as when their turn is over. */
  forget() {
    this.#waiting = undefined;
    this.#era++;
  }
}
