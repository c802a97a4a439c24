import type { Input, Key, Point } from "../gen/play.ts";

/** What the player is holding down, for a game that goes on at another node. */
export class Pressed {
  private readonly keys = new Set<Key>();
  private touch?: Point;

  note(input: Input): void {
    if (input.key_down) this.keys.add(input.key_down);
    if (input.key_up) this.keys.delete(input.key_up);
    this.touch = input.touch_up ? undefined : (input.touch_down ?? input.touch_move ?? this.touch);
  }

  /** The inputs that press it all again, in the order that it went down. */
  again(): Input[] {
    const keys = [...this.keys].map((key) => ({ key_down: key }));
    return this.touch ? [...keys, { touch_down: this.touch }] : keys;
  }
}
