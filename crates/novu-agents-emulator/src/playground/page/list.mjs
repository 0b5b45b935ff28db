// A window of a long list. It redraws only the items that changed, and keeps the reader's place.

import { button, fill, h, setText } from "./dom.mjs";
import { showUpTo } from "./live.mjs";

/** @import { Page } from "./types.mjs" */

const NEAR_END_PIXELS = 40;
const FOCUSABLE = "a, button, input, select, summary";

/** @template {{key: string}} Item */
export class WindowedList {
  /** @type {Map<string, {item: Item, row: HTMLElement}>} */
  #shown = new Map();
  /** @type {Page<Item> | undefined} */
  #page;
  #subject = "";
  #isFollowing = true;
  #rows = h("ol", { className: "rows" });
  #empty = h("p", { className: "empty" });
  #earlier = button("", () => this.#turnTo(this.#page?.earlier), { className: "quiet more" });
  #later = button("", () => this.#turnTo(this.#page?.later), { className: "quiet more" });
  #newest = button("Jump to newest", () => this.showNewest(), { className: "newest" });
  #name;
  #scroller;
  #draw;
  #isNewestFirst;

  /**
   * @param {string} name The server's name for the list.
   * @param {HTMLElement} scroller
   * @param {(item: Item, before?: HTMLElement) => HTMLElement} draw
   */
  constructor(name, scroller, draw, { isNewestFirst = false } = {}) {
    this.#name = name;
    this.#scroller = scroller;
    this.#draw = draw;
    this.#isNewestFirst = isNewestFirst;
    const parts = [this.#earlier, this.#rows, this.#empty, this.#later, this.#newest];
    for (const control of [this.#earlier, this.#later, this.#newest]) control.hidden = true;
    fill(scroller, isNewestFirst ? parts.reverse() : parts);
    if (!isNewestFirst) this.#followTheEnd();
  }

  #followTheEnd() {
    const scroller = this.#scroller;
    let lastTop = 0;
    scroller.addEventListener("scroll", () => {
      // Growth also leaves the end out of sight, but only the reader scrolls up.
      if (this.#isNearEnd()) this.#isFollowing ||= !this.#page?.after;
      else if (scroller.scrollTop < lastTop) this.#isFollowing = false;
      lastTop = scroller.scrollTop;
      this.#offerNewest();
    });
    scroller.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("summary")) this.#isFollowing = false;
    });
    const observer = new ResizeObserver(() => this.#settle());
    observer.observe(scroller);
    observer.observe(this.#rows);
  }

  #isNearEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    return scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
  }

  #offerNewest() {
    const isInSight = this.#isNewestFirst || this.#isFollowing || this.#isNearEnd();
    this.#newest.hidden = isInSight && !this.#page?.after;
  }

  #settle() {
    if (this.#isFollowing && !this.#isNewestFirst) this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  /** @param {string | null | undefined} key */
  #turnTo(key) {
    this.#isFollowing = false;
    showUpTo(this.#name, key ?? null);
  }

  showNewest() {
    this.#isFollowing = true;
    if (this.#page?.after) showUpTo(this.#name, null);
    this.#settle();
  }

  /**
   * @param {Page<Item>} page
   * @param {string} subject What the list is of. Another one starts afresh, at its newest.
   * @param {string} emptyText
   */
  update(page, subject, emptyText) {
    if (subject !== this.#subject) {
      this.#subject = subject;
      this.#isFollowing = true;
      this.#shown.clear();
    }
    const restorePlace = this.#notePlace(page);
    this.#page = page;
    this.#reconcile(this.#isNewestFirst ? [...page.items].reverse() : page.items);
    setText(this.#empty, emptyText);
    setText(this.#earlier, `Show earlier (${page.before.toLocaleString("en")})`);
    setText(this.#later, `Show later (${page.after.toLocaleString("en")})`);
    this.#empty.hidden = page.items.length > 0;
    this.#earlier.hidden = page.before === 0;
    this.#later.hidden = page.after === 0;
    if (this.#isFollowing) this.#settle();
    else restorePlace();
    this.#offerNewest();
  }

  /**
   * Gives a function that puts the first row in sight back where it is now.
   * @param {Page<Item>} next
   */
  #notePlace(next) {
    const staying = new Set(next.items.map((item) => item.key));
    const edge = this.#scroller.getBoundingClientRect().top;
    const [key, anchor] =
      [...this.#shown].find(
        ([key, { row }]) => staying.has(key) && row.getBoundingClientRect().bottom > edge,
      ) ?? [];
    const top = anchor?.row.getBoundingClientRect().top ?? 0;
    return () => {
      const row = key && this.#shown.get(key)?.row;
      if (row) this.#scroller.scrollTop += row.getBoundingClientRect().top - top;
    };
  }

  /** @param {Item[]} items */
  #reconcile(items) {
    const focused = document.activeElement;
    const [focusedKey, holder] = [...this.#shown].find(([, { row }]) => row.contains(focused)) ?? [];
    const position = focused && holder ? [...holder.row.querySelectorAll(FOCUSABLE)].indexOf(focused) : -1;

    const before = this.#shown;
    this.#shown = new Map(
      items.map((item) => {
        const old = before.get(item.key);
        return [item.key, old?.item === item ? old : { item, row: this.#draw(item, old?.row) }];
      }),
    );
    const rows = new Set([...this.#shown.values()].map(({ row }) => /** @type {Element} */ (row)));
    for (const row of [...this.#rows.children]) {
      if (!rows.has(row)) row.remove();
    }
    let next = this.#rows.firstElementChild;
    for (const row of rows) {
      if (row === next) next = row.nextElementSibling;
      else this.#rows.insertBefore(row, next);
    }

    const successor = this.#shown.get(focusedKey ?? "")?.row.querySelectorAll(FOCUSABLE)[position];
    if (successor instanceof HTMLElement && document.activeElement !== focused) {
      successor.focus({ preventScroll: true });
    }
  }
}
