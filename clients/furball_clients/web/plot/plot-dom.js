/** @import { Camera } from "./camera.js" */
/** @import { Box } from "./label-layout.js" */
import { h } from "../ui/dom.js";

/**
 * @typedef {{id: string, x_m: number, y_m: number, label?: string}} Handle
 * @typedef {{zoomIn(): void, zoomOut(): void, follow(): void, resize(): void}} Commands
 */

const MAX_PIXEL_RATIO = 3;
const HANDLE_PX = 28; // the visible part; plot.css gives it a larger area to touch

/** The plot's DOM: two canvases, the drag handles, and the zoom buttons with their keys. */
export class PlotDom {
  #top = h("canvas", { class: "plot-top", role: "img", "aria-label": "The plot" });
  #side = h("canvas", { class: "plot-side", "aria-hidden": "true" });
  /** @type {Map<string, HTMLElement>} */
  #handles = new Map();
  #listening = new AbortController();
  #observer;
  #follow;
  #buttons;
  surface = h(
    "div",
    { class: "plot-surface", tabIndex: 0, role: "group", "aria-label": "Chart: the arrow keys pan it" },
    this.#top,
  );

  /** @param {HTMLElement} container @param {Commands} commands */
  constructor(container, { zoomIn, zoomOut, follow, resize }) {
    /** @type {(name: string, key: string, text: string, onclick: () => void) => HTMLElement} */
    const button = (name, key, text, onclick) =>
      h(
        "button",
        { type: "button", class: "plot-button", "aria-label": name, title: `${name} (${key})`, onclick },
        text,
      );
    this.#follow = button("Follow the fight", "0", "", follow);
    this.#follow.classList.add("plot-follow");
    const zooms = [button("Zoom in", "+", "+", zoomIn), button("Zoom out", "-", "−", zoomOut)];
    this.#buttons = h("div", { class: "plot-buttons" }, ...zooms, this.#follow);
    const sideView = h("div", { class: "plot-side-view" }, this.#side, h("span", {}, "Side view · levels"));
    this.element = h("div", { class: "plot" }, this.surface, this.#buttons, sideView);
    container.append(this.element);
    this.#observer = new ResizeObserver(resize);
    this.#observer.observe(this.surface);
    this.#listenForKeys({ "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: follow });
    this.#watchPixelRatio(resize);
  }

  /** @param {boolean} following */
  set following(following) {
    this.#follow.setAttribute("aria-pressed", `${following}`);
  }

  /**
   * Sets the text that a screen reader gives for the plot.
   * @param {string} text
   */
  describe(text) {
    this.#top.setAttribute("aria-label", text);
  }

  /** Clears both canvases. Returns their contexts, and the box that the buttons cover. */
  begin() {
    const { offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height } = this.#buttons;
    const sideHeight = this.#side.clientHeight;
    return {
      top: clearedContext(this.#top),
      side: clearedContext(this.#side),
      sideHeight,
      buttons: { x, y, width, height },
    };
  }

  /**
   * Positions the drag handles, and returns the boxes that they cover.
   * @param {Handle[]} handles
   * @param {Camera} camera
   * @returns {Box[]}
   */
  placeHandles(handles, camera) {
    for (const [id, element] of this.#handles) {
      if (handles.some((handle) => handle.id === id)) continue;
      element.remove();
      this.#handles.delete(id);
    }
    return handles.map((handle) => {
      const element =
        this.#handles.get(handle.id) ??
        this.surface.appendChild(h("div", { class: "plot-handle", "data-id": handle.id }));
      this.#handles.set(handle.id, element);
      const { x, y } = camera.toPixel(handle);
      element.style.translate = `${x}px ${y}px`;
      element.dataset.label = handle.label ?? "";
      return { x: x - HANDLE_PX / 2, y: y - HANDLE_PX / 2, width: HANDLE_PX, height: HANDLE_PX };
    });
  }

  destroy() {
    this.#observer.disconnect();
    this.#listening.abort();
    this.element.remove();
  }

  /** @param {Record<string, () => void>} keys */
  #listenForKeys(keys) {
    /** @param {KeyboardEvent} event */
    const press = (event) => {
      const typing =
        event.target instanceof Element &&
        event.target.closest(
          "input:not([type=range], [type=checkbox], [type=radio]), textarea, select, dialog",
        );
      if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
      event.preventDefault();
      keys[event.key]();
    };
    document.addEventListener("keydown", press, { signal: this.#listening.signal });
  }

  /**
   * Redraws when the pixel ratio changes, as when the window moves to another screen.
   * @param {() => void} redraw
   */
  #watchPixelRatio(redraw) {
    const changed = () => {
      redraw();
      this.#watchPixelRatio(redraw);
    };
    const options = { once: true, signal: this.#listening.signal };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, options);
  }
}

/**
 * Clears a canvas and sizes it to the device's pixels. Returns a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function clearedContext(canvas) {
  const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * ratio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ctx.resetTransform();
  ctx.clearRect(0, 0, width, height);
  ctx.scale(ratio, ratio);
  return Object.assign(ctx, { lineCap: "round", lineJoin: "round", textBaseline: "middle" });
}
