// Saves on their way to the server. Each stays in the browser until the server has answered.

import { Shelf, Unreachable, newId, post } from "./common.js";

const RETRY_MS = 2000;

export class Outbox {
  /** Why the last attempt failed, while it is worth trying again. */
  failure = "";
  #sending = null;
  #retry = 0;

  constructor(name, address, changed) {
    Object.assign(this, { shelf: new Shelf(`outbox ${name}`), address, changed });
  }

  get #all() {
    return this.shelf.values().sort((one, other) => one.at - other.at);
  }

  get waiting() {
    return this.#all.filter((save) => !save.refusal);
  }

  /** Those that the server turned down, kept until the marker has seen them. */
  get refused() {
    return this.#all.filter((save) => save.refusal);
  }

  /** Returns the request's id, by which the server counts a retried save once. */
  add(save) {
    const request = newId();
    this.shelf.set(request, { ...save, request, at: performance.timeOrigin + performance.now() });
    this.send();
    this.changed();
    return request;
  }

  dismiss(save) {
    this.shelf.delete(save.request);
    this.changed();
  }

  /** Resolves when all are answered, or the server is out of reach. */
  send() {
    return (this.#sending ??= this.#sendAll().finally(() => (this.#sending = null)));
  }

  async #sendAll() {
    clearTimeout(this.#retry);
    for (let save; (save = this.waiting[0]); ) {
      try {
        await post(this.address, save);
        this.shelf.delete(save.request);
      } catch (error) {
        if (error instanceof Unreachable) {
          this.failure = error.message;
          this.#retry = setTimeout(() => this.send(), RETRY_MS);
          return this.changed();
        }
        this.shelf.set(save.request, { ...save, refusal: error.message });
      }
      this.failure = "";
      this.changed();
    }
  }
}
