import { h } from "../ui/dom.js";

/** Keep in step with style/cockpit.css. */
const ROOMY = "(min-width: 820px) and (min-height: 740px)";

/** Panes of which one shows at a time, except that a roomy screen shows the docked ones always. */
export class Tabs {
  #roomy = matchMedia(ROOMY);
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
    this.#roomy.addEventListener("change", () => this.open(this.#current), { signal });
    this.open(this.#current);
  }

  /** @param {string} name */
  open(name) {
    const tabbed = this.#panes.filter(({ docked }) => !(docked && this.#roomy.matches));
    const chosen = tabbed.find((it) => it.name === name) ?? tabbed[0];
    this.#current = chosen.name;
    chosen.tab.classList.remove("unread");
    for (const one of this.#panes) {
      one.tab.hidden = !tabbed.includes(one);
      one.tab.setAttribute("aria-pressed", String(one === chosen));
      one.pane.hidden = tabbed.includes(one) && one !== chosen;
    }
  }

  /** @param {string} name a pane with something new in it */
  flag(name) {
    if (name !== this.#current) this.#panes.find((it) => it.name === name)?.tab.classList.add("unread");
  }
}
