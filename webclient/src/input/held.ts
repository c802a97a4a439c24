import type { Input, Key } from "../gen/play.ts";

/** The keys that are down. A key stays down until the last finger or button on it lets go. */
export class HeldKeys {
  private readonly bySource = new Map<string, Key>();

  constructor(
    private readonly send: (input: Input) => void,
    private readonly show: (key: Key, down: boolean) => void,
  ) {}

  heldBy(source: string): Key | undefined {
    return this.bySource.get(source);
  }

  /** Moves a source to a key, or lifts it. Phone games expect the release before the next press. */
  hold(source: string, key: Key | undefined): void {
    const before = this.bySource.get(source);
    if (key === before) return;
    this.bySource.delete(source);
    if (before && !this.isDown(before)) {
      this.send({ key_up: before });
      this.show(before, false);
    }
    if (!key) return;
    if (!this.isDown(key)) {
      this.send({ key_down: key });
      this.show(key, true);
    }
    this.bySource.set(source, key);
  }

  releaseAll(): void {
    for (const source of this.bySource.keys()) this.hold(source, undefined);
  }

  private isDown(key: Key): boolean {
    return [...this.bySource.values()].includes(key);
  }
}
