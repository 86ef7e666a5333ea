/** @import { Pixel } from "./geometry.js" */

/**
 * @typedef {object} GestureHandlers
 * @property {(right_px: number, down_px: number) => void} pan
 * @property {(factor: number, at: Pixel) => void} zoom
 * @property {(at: Pixel) => void} tap
 * @property {(id: string, at: Pixel, done: boolean) => void} drag
 * @typedef {{at: Pixel, start: Pixel, moved: boolean, handle?: string, offset: Pixel}} Pointer
 */

const TAP_SLOP_PX = 6;
const ZOOM_PER_WHEEL_PX = 0.0016;
const PINCH_WHEEL_GAIN = 6; // a trackpad's pinch comes as small turns of the wheel with Ctrl
const WHEEL_LINE_PX = 30;
const KEY_PAN_PX = 60;
/** @type {Record<string, [number, number]>} the way that each key moves the picture */
const PAN_DIRECTIONS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Turns mouse, pen, touch and arrow keys on the plot into pans, zooms, taps and drags of a handle. */
export class Gestures {
  /** @type {Map<number, Pointer>} */
  #pointers = new Map();
  #surface;
  #handlers;

  /** @param {HTMLElement} surface @param {GestureHandlers} handlers */
  constructor(surface, handlers) {
    this.#surface = surface;
    this.#handlers = handlers;
    surface.addEventListener("pointerdown", (event) => this.#press(event));
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", (event) => this.#release(event));
    surface.addEventListener("pointercancel", (event) => this.#release(event));
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    // The arrows pan only if the plot was reached by Tab. After a click they keep their use on the screen.
    surface.addEventListener("focus", () =>
      surface.classList.toggle("keyboard-focus", surface.matches(":focus-visible")),
    );
    surface.addEventListener("keydown", (event) => this.#key(event));
  }

  get dragging() {
    return [...this.#pointers.values()].some((pointer) => pointer.handle !== undefined);
  }

  /** @param {{clientX: number, clientY: number}} point */
  #pixel({ clientX, clientY }) {
    const { left, top } = this.#surface.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#surface.classList.remove("keyboard-focus");
    if (event.button !== 0 || this.dragging) return;
    const target = /** @type {HTMLElement} */ (event.target);
    const handle = this.#pointers.size ? undefined : target.dataset.id;
    const { left, top, width, height } = target.getBoundingClientRect();
    // A handle keeps its place under the finger, and does not jump to the point that was touched.
    const offset = { x: left + width / 2 - event.clientX, y: top + height / 2 - event.clientY };
    const at = this.#pixel(event);
    this.#pointers.set(event.pointerId, { at, start: at, moved: false, handle, offset });
    if (this.#pointers.size > 1) for (const pointer of this.#pointers.values()) pointer.moved = true;
    this.#surface.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const pointer = this.#pointers.get(event.pointerId);
    if (!pointer) return;
    const [from, to] = [pointer.at, this.#pixel(event)];
    pointer.moved ||= apart(to, pointer.start) > TAP_SLOP_PX;
    if (!pointer.moved) return;
    pointer.at = to;
    if (pointer.handle !== undefined) return this.#drag(pointer.handle, pointer, false);
    const other = [...this.#pointers.values()].find((one) => one !== pointer)?.at;
    const share = other ? 0.5 : 1;
    this.#handlers.pan((to.x - from.x) * share, (to.y - from.y) * share);
    if (!other) return;
    const middle = { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 };
    this.#handlers.zoom(Math.max(apart(to, other), 1) / Math.max(apart(from, other), 1), middle);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const pointer = this.#pointers.get(event.pointerId);
    this.#pointers.delete(event.pointerId);
    if (pointer?.moved && pointer.handle !== undefined) this.#drag(pointer.handle, pointer, true);
    else if (pointer && !pointer.moved && event.type === "pointerup") this.#handlers.tap(pointer.at);
  }

  /** @param {string} id @param {Pointer} pointer @param {boolean} done */
  #drag(id, { at, offset }, done) {
    this.#handlers.drag(id, { x: at.x + offset.x, y: at.y + offset.y }, done);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const direction = PAN_DIRECTIONS[event.key];
    if (!direction || event.altKey || event.metaKey || !this.#surface.classList.contains("keyboard-focus"))
      return;
    event.preventDefault();
    event.stopPropagation();
    this.#handlers.pan(direction[0] * KEY_PAN_PX, direction[1] * KEY_PAN_PX);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const turned_px = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
    const power = -turned_px * ZOOM_PER_WHEEL_PX * (event.ctrlKey ? PINCH_WHEEL_GAIN : 1);
    if (!this.dragging)
      this.#handlers.zoom(Math.exp(Math.max(Math.min(power, 0.5), -0.5)), this.#pixel(event));
  }
}

/** @type {(one: Pixel, other: Pixel) => number} */
const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
