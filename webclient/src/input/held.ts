import type { Input, Key } from "../gen/play.ts";

/** The keys that are down. A key stays down until the last finger or button on it lets go. */
export class HeldKeys {
  private readonly bySource = new Map<string, readonly Key[]>();

  constructor(
    private readonly send: (input: Input) => void,
    private readonly show: (key: Key, down: boolean) => void,
  ) {}

  heldBy(source: string): readonly Key[] {
    return this.bySource.get(source) ?? [];
  }

  /** Moves a source to some keys, or to none. Phone games expect the release before the next press. */
  hold(source: string, ...keys: Key[]): void {
    const before = this.heldBy(source);
    this.bySource.delete(source);
    const others = [...this.bySource.values()].flat();
    if (keys.length > 0) this.bySource.set(source, keys);
    for (const key of before) if (!keys.includes(key) && !others.includes(key)) this.change(key, false);
    for (const key of keys) if (!before.includes(key) && !others.includes(key)) this.change(key, true);
  }

  releaseAll(): void {
    for (const source of this.bySource.keys()) this.hold(source);
  }

  private change(key: Key, down: boolean): void {
    this.send(down ? { key_down: key } : { key_up: key });
    this.show(key, down);
  }
}
