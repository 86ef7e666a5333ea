/**
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {object} Responses
 * @property {(right_px: number, down_px: number) => void} pan
 * @property {(factor: number, at: Pixel) => void} zoom
 * @property {(at: Pixel) => void} tap
 * @property {(id: string, at: Pixel, done: boolean) => void} drag
 * @typedef {{at: Pixel, start: Pixel, moved: boolean, handle?: string, grip: Pixel}} Touch
 */

const TAP_SLOP_PX = 6;
const ZOOM_PER_WHEEL_PX = 0.0016;
const PINCH_WHEEL_GAIN = 6; // a trackpad's pinch comes as small turns of the wheel with Ctrl
const WHEEL_LINE_PX = 30;
const KEY_PAN_PX = 60;
/** @type {Record<string, [number, number]>} which way the chart slides */
const SLIDES = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Turns mouse, pen, fingers and arrow keys on the chart into pans, zooms, taps and drags of a handle. */
export class Gestures {
  /** @type {Map<number, Touch>} */
  #touches = new Map();
  #stage;
  #responses;

  /** @param {HTMLElement} stage @param {Responses} responses */
  constructor(stage, responses) {
    this.#stage = stage;
    this.#responses = responses;
    stage.addEventListener("pointerdown", (event) => this.#press(event));
    stage.addEventListener("pointermove", (event) => this.#move(event));
    stage.addEventListener("pointerup", (event) => this.#release(event));
    stage.addEventListener("pointercancel", (event) => this.#release(event));
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    // The arrows pan a chart that was reached by Tab. After a mere click they keep their use on the screen.
    stage.addEventListener("focus", () => stage.classList.toggle("keyed", stage.matches(":focus-visible")));
    stage.addEventListener("keydown", (event) => this.#key(event));
  }

  get dragging() {
    return [...this.#touches.values()].some((touch) => touch.handle !== undefined);
  }

  /** @param {{clientX: number, clientY: number}} point */
  #pixel({ clientX, clientY }) {
    const { left, top } = this.#stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#stage.classList.remove("keyed");
    if (event.button !== 0 || this.dragging) return;
    const target = /** @type {HTMLElement} */ (event.target);
    const handle = this.#touches.size ? undefined : target.dataset.id;
    const { left, top, width, height } = target.getBoundingClientRect();
    // A handle keeps its place under the finger, and does not jump to the point that was touched.
    const grip = { x: left + width / 2 - event.clientX, y: top + height / 2 - event.clientY };
    const at = this.#pixel(event);
    this.#touches.set(event.pointerId, { at, start: at, moved: false, handle, grip });
    if (this.#touches.size > 1) for (const touch of this.#touches.values()) touch.moved = true;
    this.#stage.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const touch = this.#touches.get(event.pointerId);
    if (!touch) return;
    const [from, to] = [touch.at, this.#pixel(event)];
    touch.moved ||= apart(to, touch.start) > TAP_SLOP_PX;
    if (!touch.moved) return;
    touch.at = to;
    if (touch.handle !== undefined) return this.#drag(touch.handle, touch, false);
    const other = [...this.#touches.values()].find((one) => one !== touch)?.at;
    const share = other ? 0.5 : 1;
    this.#responses.pan((to.x - from.x) * share, (to.y - from.y) * share);
    if (!other) return;
    const middle = { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 };
    this.#responses.zoom(Math.max(apart(to, other), 1) / Math.max(apart(from, other), 1), middle);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const touch = this.#touches.get(event.pointerId);
    this.#touches.delete(event.pointerId);
    if (touch?.moved && touch.handle !== undefined) this.#drag(touch.handle, touch, true);
    else if (touch && !touch.moved && event.type === "pointerup") this.#responses.tap(touch.at);
  }

  /** @param {string} id @param {Touch} touch @param {boolean} done */
  #drag(id, { at, grip }, done) {
    this.#responses.drag(id, { x: at.x + grip.x, y: at.y + grip.y }, done);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const slide = SLIDES[event.key];
    if (!slide || event.altKey || event.metaKey || !this.#stage.classList.contains("keyed")) return;
    event.preventDefault();
    event.stopPropagation();
    this.#responses.pan(slide[0] * KEY_PAN_PX, slide[1] * KEY_PAN_PX);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const turned_px = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
    const power = -turned_px * ZOOM_PER_WHEEL_PX * (event.ctrlKey ? PINCH_WHEEL_GAIN : 1);
    if (!this.dragging)
      this.#responses.zoom(Math.exp(Math.max(Math.min(power, 0.5), -0.5)), this.#pixel(event));
  }
}

/** @type {(one: Pixel, other: Pixel) => number} */
const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
