import { request } from "../api.ts";
import type { Preferences as Stored } from "../gen/api.ts";

const PATH = "/api/v1/me/preferences";

/** Each game has keys of its own, so that two devices never write over each other's other games. */
export type PreferenceKey = `v1.${"favourite" | "keys" | "turbo"}:${string}`;

/** The choices that follow a player from one device to the next. */
export class Preferences {
  private values = new Map<string, unknown>();
  private queue: Promise<unknown> = Promise.resolve();

  get(key: PreferenceKey): unknown {
    return this.values.get(key);
  }

  load(): Promise<void> {
    return this.inTurn(() => this.fetch());
  }

  /** Takes effect once the server has it. `undefined` removes it. */
  set(key: PreferenceKey, value: unknown): Promise<void> {
    return this.inTurn(() => this.store(key, value));
  }

  /** `change` is given the server's value, as this page's may have failed to load or be out of date. */
  update(key: PreferenceKey, change: (value: unknown) => unknown): Promise<void> {
    return this.inTurn(async () => {
      await this.fetch();
      await this.store(key, change(this.get(key)));
    });
  }

  forget(): void {
    this.values.clear();
  }

  private async fetch(): Promise<void> {
    const { preferences } = await request<Stored>("GET", PATH);
    this.values = new Map(Object.entries(preferences));
  }

  private async store(key: PreferenceKey, value: unknown): Promise<void> {
    await request(value === undefined ? "DELETE" : "PUT", `${PATH}/${encodeURIComponent(key)}`, value);
    this.values.set(key, value);
  }

  /** Requests must not overtake one another, and two first ones at once would make two guests. */
  private inTurn(task: () => Promise<void>): Promise<void> {
    const done = this.queue.then(task);
    this.queue = done.catch(() => {});
    return done;
  }
}
