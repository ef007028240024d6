// The answers that this tab holds: the one shown, and the next, which is fetched ahead.

import { ask, marker, newId, post } from "./common.js";

export class Hand {
  shown = null;
  ahead = null;
  skipped = new Set();
  #tab = newId();
  #last = "";
  #renewing = Promise.resolve();
  #fetched = new Map();

  /** `told` is given the question's news: its progress, its rubric, and who else is here. */
  constructor(address, outbox, told) {
    Object.assign(this, { address, outbox, told });
  }

  /** An answer as it stands now or, with the server away, as it was last seen. */
  async fetch(key) {
    try {
      this.#fetched.set(key, await ask(`${this.address}/answers/${encodeURIComponent(key)}`));
      // Answers can hold large plots, so only the latest are kept.
      if (this.#fetched.size > 50) this.#fetched.delete(this.#fetched.keys().next().value);
    } catch (error) {
      if (!this.#fetched.has(key)) throw error;
    }
    return this.#fetched.get(key);
  }

  show(answer) {
    this.shown = answer;
    this.#last = answer?.key ?? this.#last;
    if (this.ahead?.key === answer?.key) this.ahead = null;
  }

  /** Tell the server what we hold, and be given the next answer. Calls take turns. */
  renew() {
    return (this.#renewing = this.#renewing.catch(() => {}).then(() => this.#renew()));
  }

  release() {
    post(`${this.address}/release`, { tab: this.#tab }, { keepalive: true }).catch(() => {});
  }

  async #renew() {
    const who = await marker();
    const { shown, ahead } = this;
    const news = await post(`${this.address}/hand`, {
      tab: this.#tab,
      who,
      shown: shown?.key ?? "",
      ahead: ahead?.key ?? "",
      after: this.#last,
      saving: this.outbox.waiting.map((save) => save.key),
      skipped: [...this.skipped],
    });
    const next = news.ahead === ahead?.key ? ahead : news.ahead && (await this.fetch(news.ahead));
    // If the marker has moved on meanwhile, this is old news, and another call follows.
    if (this.shown !== shown) return;
    this.ahead = next;
    this.told(news);
  }
}
