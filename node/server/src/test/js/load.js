import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./account.js";

const WRITERS = 4;

/** Creates items until stopped, and records what became of each. */
export class WriteLoad {
  acknowledged = [];
  errors = [];
  #container;
  #writers;
  #next = 0;
  #stopped = false;

  constructor(container) {
    this.#container = container;
    this.#writers = Array.from({ length: WRITERS }, () => this.#write());
  }

  /** Waits for this many writes that begin after the call. */
  async progress(count) {
    const first = this.#next;
    const done = () => this.acknowledged.filter((id) => Number(id) >= first).length;
    await until(`${count} more writes succeed`, () => done() >= count);
  }

  async stop() {
    this.#stopped = true;
    await Promise.all(this.#writers);
  }

  async assertNoneLost() {
    const unread = [...this.acknowledged];
    const read = async () => {
      for (let id; (id = unread.pop()); ) {
        const { statusCode } = await this.#container.item(id, id).read();
        assert.equal(statusCode, 200, `item ${id}`);
      }
    };
    await Promise.all(Array.from({ length: WRITERS }, read));
  }

  async #write() {
    while (!this.#stopped) {
      const id = String(this.#next++);
      try {
        await this.#container.items.create({ id });
        this.acknowledged.push(id);
      } catch (error) {
        this.errors.push({ id, code: error.code, message: error.message });
        await sleep(20);
      }
    }
  }
}
