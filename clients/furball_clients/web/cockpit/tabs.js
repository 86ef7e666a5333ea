import { h } from "../ui/dom.js";

/** Keep in step with style/cockpit.css. */
const ROOMY = "(min-width: 820px) and (min-height: 740px)";
const LAPTOP = "(min-width: 820px) and (min-height: 540px)";

/** Panes that show one at a time. The docked ones share a tab on a laptop, and need none on a roomy screen. */
export class Tabs {
  #roomy = matchMedia(ROOMY);
  #laptop = matchMedia(LAPTOP);
  #panes;
  #current;

  /**
   * @param {Record<string, HTMLElement>} docked by name
   * @param {Record<string, HTMLElement>} others
   * @param {AbortSignal} signal
   */
  constructor(docked, others, signal) {
    this.#panes = Object.entries({ ...docked, ...others }).map(([name, content]) => ({
      name,
      docked: name in docked,
      tab: h("button", { "data-tab": name, onclick: () => this.open(name) }, name),
      pane: h("div", { class: `pane ${name in docked ? "docked" : "paper"}` }, content),
    }));
    this.#current = this.#panes[0].name;
    this.strip = h(
      "nav",
      { class: "desk-tabs", "aria-label": "Panels" },
      ...this.#panes.map(({ tab }) => tab),
    );
    this.docked = this.#panes.filter((it) => it.docked).map(({ pane }) => pane);
    this.others = this.#panes.filter((it) => !it.docked).map(({ pane }) => pane);
    for (const query of [this.#roomy, this.#laptop]) {
      query.addEventListener("change", () => this.open(this.#current), { signal });
    }
    this.open(this.#current);
  }

  /** @param {string} name */
  open(name) {
    const [roomy, laptop] = [this.#roomy.matches, this.#laptop.matches];
    const tabbed = this.#panes.filter(({ docked }, index) => !docked || !(roomy || (laptop && index > 0)));
    const chosen = tabbed.find((it) => it.name === name) ?? tabbed[0];
    this.#current = chosen.name;
    chosen.tab.classList.remove("unread");
    for (const one of this.#panes) {
      one.tab.hidden = !tabbed.includes(one);
      one.tab.setAttribute("aria-pressed", String(one === chosen));
      one.pane.hidden = one !== chosen && !(one.docked && (roomy || (laptop && chosen.docked)));
    }
  }

  /** @param {string} name a pane with something new in it */
  flag(name) {
    if (name !== this.#current) this.#panes.find((it) => it.name === name)?.tab.classList.add("unread");
  }
}
