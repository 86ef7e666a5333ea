/** @import { Event, Preview, View } from "../net/protocol.js" */
/** @import { Pixel, Place } from "./geometry.js" */
/** @import { Turn } from "./timeline.js" */
import { Emitter } from "../net/emitter.js";
import { paintTeams, teamNames } from "../ui/teams.js";
import { Frames } from "./frames.js";
import { Gestures } from "./gestures.js";
import { Painter } from "./painter.js";
import { Playback } from "./playback.js";
import { describe, sceneAtRest } from "./scene.js";
import { Table } from "./table.js";
import { Timeline } from "./timeline.js";

const ZOOM_STEP = 1.4;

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
  #frames = new Frames((seconds) => this.#tick(seconds));
  #following = true;

  /** @param {HTMLElement} container */
  constructor(container) {
    super();
    this.#table = new Table(container, {
      zoomIn: () => this.#steer(() => this.#camera.zoom(ZOOM_STEP)),
      zoomOut: () => this.#steer(() => this.#camera.zoom(1 / ZOOM_STEP)),
      follow: () => this.#follow(true),
      resize: () => this.#resize(),
    });
    this.#gestures = new Gestures(this.#table.stage, {
      pan: (right_px, down_px) => this.#steer(() => this.#camera.pan(right_px, down_px)),
      zoom: (factor, at) => this.#steer(() => this.#camera.zoom(factor, at)),
      tap: (at) => this.emit("tap", { ...this.#camera.toPlace(at), unit: this.#painter.unitAt(at) }),
      drag: (id, at, done) => this.#drag(id, at, done),
    });
    this.#table.following = true;
  }

  /** @param {View} view */
  show(view) {
    this.#stop();
    this.#table.describe(describe(view));
    this.#set(sceneAtRest(view));
  }

  /** @param {Event[][] | Map<number, Event[]>} eventsByTurn oldest first */
  setHistory(eventsByTurn) {
    this.#painter.history.replace([...eventsByTurn.values()]);
    this.#frames.ask();
  }

  /** @param {Turn} turn @param {{speed?: number, onImpulse?: (impulse: number) => void}} options */
  play(turn, options = {}) {
    this.#stop();
    if (this.#frames.closed) return Promise.resolve();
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

  /** @param {Preview | undefined} preview */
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
    this.#frames.ask();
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
    this.#frames.close();
    this.#stop();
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
    this.#frames.ask();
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

  /** Draws at once, or the stretched canvas would show for a frame. */
  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#table.stage;
    if (!width || !height) return;
    Object.assign(this.#camera, { width, height });
    this.#reframe();
    this.#painter.draw(this.#table, this.#calm.matches);
  }

  /** @param {number} seconds */
  #tick(seconds) {
    this.#advance();
    const gliding = this.#camera.glide(seconds);
    this.#painter.draw(this.#table, this.#calm.matches);
    return gliding || (Boolean(this.#playback) && !this.#calm.matches); // a still is ended by its timer
  }

  #advance() {
    const [playback, { timeline }] = [this.#playback, this.#painter];
    if (!playback || !timeline) return;
    if (playback.seconds >= timeline.seconds) return this.skip();
    this.#set(this.#calm.matches ? timeline.still() : timeline.at(playback.seconds), timeline);
    playback.tell();
  }
}
