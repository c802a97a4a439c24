import { request, send } from "../api.ts";

const PATH = "/api/v1/me/preferences";

/** Each game has keys of its own, so that two devices never write over each other's other games. */
export type PreferenceKey = `v1.${"favourite" | "keys"}:${string}`;

/** The choices that follow a player from one device to the next. */
export class Preferences {
  private values = new Map<string, unknown>();
  private queue: Promise<unknown> = Promise.resolve();

  get(key: PreferenceKey): unknown {
    return this.values.get(key);
  }

  load(): Promise<void> {
    return this.inTurn(async () => {
      const { preferences } = await request<{ preferences: Record<string, unknown> }>(PATH);
      this.values = new Map(Object.entries(preferences));
    });
  }

  /** Takes effect once the server has it. `change` is given the present value, and `undefined` removes it. */
  update(key: PreferenceKey, change: (value: unknown) => unknown): Promise<void> {
    return this.inTurn(async () => {
      const value = change(this.get(key));
      await send(value === undefined ? "DELETE" : "PUT", `${PATH}/${encodeURIComponent(key)}`, value);
      this.values.set(key, value);
    });
  }

  forget(): void {
    this.values.clear();
  }

  /** Requests must not overtake one another, and two first ones at once would make two guests. */
  private inTurn(task: () => Promise<void>): Promise<void> {
    const done = this.queue.then(task);
    this.queue = done.catch(() => {});
    return done;
  }
}
