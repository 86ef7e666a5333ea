import { h } from "../ui/dom.js";

/**
 * @typedef {{id: string, x_m: number, y_m: number, label?: string}} Handle
 * @typedef {{zoomIn(): void, zoomOut(): void, follow(): void, resize(): void}} Commands
 */

const MOST_PIXEL_RATIO = 3;
const HANDLE_PX = 28; // the part that shows; plot.css gives it more to touch

/** The plot's elements: two canvases, the drag handles, and the buttons with their keys. */
export class Table {
  #chart = h("canvas", { class: "plot-chart", role: "img", "aria-label": "The plot" });
  #side = h("canvas", { class: "plot-side", "aria-hidden": "true" });
  /** @type {Map<string, HTMLElement>} */
  #handles = new Map();
  #listening = new AbortController();
  #observer;
  #follow;
  #buttons;
  stage = h(
    "div",
    { class: "plot-stage", tabIndex: 0, role: "group", "aria-label": "Chart: the arrow keys pan it" },
    this.#chart,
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
    const elevation = h("div", { class: "plot-elevation" }, this.#side, h("span", {}, "Side view · levels"));
    this.element = h("div", { class: "plot" }, this.stage, this.#buttons, elevation);
    container.append(this.element);
    this.#observer = new ResizeObserver(resize);
    this.#observer.observe(this.stage);
    this.#listenForKeys({ "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: follow });
    this.#watchPixelRatio(resize);
  }

  /** @param {boolean} following */
  set following(following) {
    this.#follow.setAttribute("aria-pressed", `${following}`);
  }

  /** For those who cannot see it. @param {string} text */
  describe(text) {
    this.#chart.setAttribute("aria-label", text);
  }

  /** Wipes both canvases, and gives their pens and where the buttons lie. */
  begin() {
    const { offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height } = this.#buttons;
    const sideHeight = this.#side.clientHeight;
    return {
      chart: penFor(this.#chart),
      side: penFor(this.#side),
      sideHeight,
      buttons: { x, y, width, height },
    };
  }

  /**
   * @param {Handle[]} handles
   * @param {import("./camera.js").Camera} camera
   * @returns {import("./labels.js").Box[]}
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
        this.stage.appendChild(h("div", { class: "plot-handle", "data-id": handle.id }));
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

  /** A window that moves to another screen keeps its size, but needs other pixels. @param {() => void} redraw */
  #watchPixelRatio(redraw) {
    const changed = () => {
      redraw();
      this.#watchPixelRatio(redraw);
    };
    const options = { once: true, signal: this.#listening.signal };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, options);
  }
}

/** A wiped canvas with a dot for each of the screen's, drawn on in CSS pixels. @param {HTMLCanvasElement} canvas */
function penFor(canvas) {
  const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * ratio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.scale(ratio, ratio);
  return Object.assign(pen, { lineCap: "round", lineJoin: "round", textBaseline: "middle" });
}
