import { Emitter } from "../net/emitter.js";
import { paintTeams, teamNames } from "../ui/teams.js";
import { Gestures } from "./gestures.js";
import { Painter } from "./painter.js";
import { Playback } from "./playback.js";
import { describe, sceneAtRest } from "./scene.js";
import { Table } from "./table.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {import("../net/protocol.js").Event} Event
 * @typedef {import("./geometry.js").Place} Place
 * @typedef {import("./geometry.js").Pixel} Pixel
 * @typedef {import("./timeline.js").Turn} Turn
 */

const ZOOM_STEP = 1.4;
const TAP_REACH_PX = 26;
const LONGEST_FRAME_SECONDS = 0.25;

/**
 * The fight from above and from the side. It asks for frames only while something moves.
 * @extends {Emitter<{drag: Place & {id: string, done: boolean}, tap: Place & {unit?: string}}>}
 */
export class Plot extends Emitter {
  #painter = new Painter();
  #camera = this.#painter.camera;
  #calm = matchMedia("(prefers-reduced-motion: reduce)");
  #table;
  #gestures;
  /** @type {Playback | undefined} */
  #playback;
  /** @type {number | undefined} */
  #request;
  #drawn_ms = 0;
  #following = true;
  #framed = false;
  #destroyed = false;

  /** @param {HTMLElement} container */
  constructor(container) {
    super();
    const middle = () => ({ x: this.#camera.width / 2, y: this.#camera.height / 2 });
    this.#table = new Table(container, {
      zoomIn: () => this.#steer(() => this.#camera.zoom(ZOOM_STEP, middle())),
      zoomOut: () => this.#steer(() => this.#camera.zoom(1 / ZOOM_STEP, middle())),
      follow: () => this.#follow(true),
      resize: () => this.#resize(),
    });
    this.#gestures = new Gestures(this.#table.stage, {
      pan: (right_px, down_px) => this.#steer(() => this.#camera.pan(right_px, down_px)),
      zoom: (factor, at) => this.#steer(() => this.#camera.zoom(factor, at)),
      tap: (at) => this.emit("tap", { ...this.#camera.toPlace(at), unit: this.#unitAt(at) }),
      drag: (id, at, done) => this.#drag(id, at, done),
    });
    this.#table.following = true;
  }

  /** @param {import("../net/protocol.js").View} view */
  show(view) {
    this.#stop();
    this.#table.describe(describe(view));
    this.#set(sceneAtRest(view));
  }

  /** @param {Event[][] | Map<number, Event[]>} eventsByTurn oldest first */
  setHistory(eventsByTurn) {
    this.#painter.history.replace([...eventsByTurn.values()]);
    this.#invalidate();
  }

  /** @param {Turn} turn @param {{speed?: number, onImpulse?: (impulse: number) => void}} options */
  play(turn, options = {}) {
    this.#stop();
    if (this.#destroyed) return Promise.resolve();
    const timeline = new Timeline(turn);
    this.#painter.history.add(turn.events);
    this.#playback = new Playback(timeline, options, () => this.skip());
    this.#set(timeline.at(0), timeline);
    return this.#playback.finished;
  }

  /** End the turn that is playing, with every impulse announced. */
  skip() {
    const [playback, view] = [this.#playback, this.#painter.timeline?.view];
    playback?.tell(true);
    if (view && playback && playback === this.#playback) this.show(view);
  }

  /** @param {Turn} turn @param {number} fraction of its playing time */
  seek(turn, fraction) {
    this.#stop();
    const last = this.#painter.timeline;
    const timeline = last?.events === turn.events && last.view === turn.view ? last : new Timeline(turn);
    this.#painter.history.add(turn.events);
    if (fraction >= 1) this.show(turn.view);
    else this.#set(timeline.at(fraction * timeline.seconds), timeline);
  }

  /** @param {import("../net/protocol.js").Preview | undefined} preview */
  setPreview(preview) {
    this.#painter.preview = preview;
    this.#replan();
  }

  /** @param {import("./table.js").Handle[]} handles */
  setHandles(handles) {
    this.#painter.handles = handles;
    this.#replan();
  }

  /** @param {string | undefined} unit */
  select(unit) {
    this.#painter.selected = unit;
    this.#invalidate();
  }

  /** @param {string | undefined} unit */
  setTarget(unit) {
    if (unit === this.#painter.target) return;
    this.#painter.target = unit;
    this.#reframe();
  }

  /** Where a place is in the window. @param {number} x_m @param {number} y_m */
  toClient(x_m, y_m) {
    const { left, top } = this.#table.stage.getBoundingClientRect();
    const { x, y } = this.#camera.toPixel({ x_m, y_m });
    return { x: left + x, y: top + y };
  }

  destroy() {
    this.#destroyed = true;
    this.#stop();
    cancelAnimationFrame(this.#request ?? 0);
    this.#table.destroy();
  }

  /** @param {import("./scene.js").Scene} scene @param {Timeline} [timeline] */
  #set(scene, timeline) {
    if (scene.view !== this.#painter.scene?.view) paintTeams(teamNames(scene.view));
    Object.assign(this.#painter, { scene, timeline });
    this.#reframe();
  }

  #stop() {
    this.#playback?.end();
    this.#playback = undefined;
  }

  /** The camera stays still while an order is plotted, unless the order leaves the picture. */
  #replan() {
    this.#reframe(this.#painter.planStrays);
  }

  #reframe(fromAbove = true) {
    if (fromAbove && this.#following && !this.#gestures.dragging) this.#painter.frame();
    this.#painter.frameLevels();
    this.#invalidate();
  }

  /** @param {boolean} following */
  #follow(following) {
    this.#following = this.#table.following = following;
    this.#reframe();
  }

  /** @param {() => void} move */
  #steer(move) {
    move();
    this.#follow(false);
  }

  /** @param {string} id @param {Pixel} at @param {boolean} done */
  #drag(id, at, done) {
    this.#camera.hold();
    this.emit("drag", { id, ...this.#camera.toPlace(at), done });
    if (done) this.#replan();
  }

  /** @param {Pixel} at */
  #unitAt({ x, y }) {
    const units = (this.#painter.scene?.pieces ?? []).filter(({ kind, down }) => kind !== "missile" && !down);
    const reaches = units.map((piece) => {
      const [pixel, label] = [this.#camera.toPixel(piece), this.#painter.labels.get(piece.id)];
      const onLabel =
        label && x >= label.x && x <= label.x + label.width && y >= label.y && y <= label.y + label.height;
      return { id: piece.id, off_px: onLabel ? 0 : Math.hypot(pixel.x - x, pixel.y - y) };
    });
    return reaches.sort((one, other) => one.off_px - other.off_px).find(({ off_px }) => off_px < TAP_REACH_PX)
      ?.id;
  }

  /** Draws at once, or the stretched canvas would show for a frame. */
  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#table.stage;
    if (!width || !height) return;
    Object.assign(this.#camera, { width, height });
    this.#reframe();
    this.#draw();
  }

  #invalidate() {
    if (this.#destroyed || this.#request !== undefined) return;
    this.#drawn_ms = performance.now();
    this.#request = requestAnimationFrame(() => this.#tick());
  }

  #tick() {
    const elapsed = Math.min((performance.now() - this.#drawn_ms) / 1000, LONGEST_FRAME_SECONDS);
    this.#advance();
    const gliding = this.#camera.glide(elapsed);
    this.#request = undefined;
    if (gliding || this.#playback) this.#invalidate();
    this.#draw();
  }

  #advance() {
    const [playback, { timeline }] = [this.#playback, this.#painter];
    if (!playback || !timeline) return;
    if (playback.seconds >= timeline.seconds) return this.skip();
    this.#set(this.#calm.matches ? timeline.still() : timeline.at(playback.seconds), timeline);
    playback.tell();
  }

  #draw() {
    if (!this.#painter.scene || this.#camera.width === 1) return;
    if (!this.#framed || this.#calm.matches) this.#camera.snap();
    this.#framed = true;
    this.#painter.draw(this.#table);
  }
}
