// Asks for a game's continuous sound, by the best path that the wire has: see docs/protocol.md.

import { type Down, SoundPath, type Up } from "../gen/play.ts";
import type { TrackSlot } from "./wire.ts";

export class Listening {
  private streamed = false;
  private wanted = false;
  /** Unknown until a track has been tried for on this wire. */
  private path?: SoundPath;
  private offered = false;
  /** The slots whose offer has not been answered, the oldest first. */
  private readonly unanswered: TrackSlot[] = [];
  /** What the agent was last asked for. */
  private asked?: SoundPath;

  constructor(
    private slot: TrackSlot | undefined,
    private readonly send: (up: Up) => void,
    private readonly play: (track: MediaStream) => void,
  ) {
    this.useSlot(slot);
  }

  /** Takes that of the wire which is now in use. Sound goes on as it was until the new path is ready. */
  useSlot(slot: TrackSlot | undefined): void {
    this.slot = slot;
    this.offered = false;
    this.path = slot ? undefined : SoundPath.SOUND_PATH_CHANNEL;
    this.update();
  }

  want(wanted: boolean): void {
    this.wanted = wanted;
    this.update();
  }

  receive(down: Down): void {
    if (down.sound_stream) {
      this.streamed = true;
      this.update();
    }
    const slot = down.track_answer && this.unanswered.shift();
    if (!slot) return;
    this.onSlot(slot, slot.accept(down.track_answer?.sdp ?? ""), (track) => {
      this.play(track);
      this.settle(SoundPath.SOUND_PATH_TRACK);
    });
  }

  private update(): void {
    const { slot } = this;
    if (!this.streamed) return;
    if (!this.wanted || this.path) this.ask(this.wanted ? this.path : undefined);
    else if (slot && !this.offered) {
      this.offered = true;
      this.onSlot(slot, slot.offer(), (sdp) => {
        this.unanswered.push(slot);
        this.send({ track_offer: { sdp } });
      });
    }
  }

  private ask(path: SoundPath | undefined): void {
    if (path === this.asked) return;
    this.asked = path;
    this.send({ listen: { path } });
  }

  /** Goes on from a step on the way to a track, unless its wire has been left meanwhile. */
  private onSlot<T>(slot: TrackSlot, step: Promise<T>, next: (result: T) => void): void {
    step.then(
      (result) => slot === this.slot && next(result),
      (error) => {
        if (slot !== this.slot) return;
        console.warn("tilecast: taking sound without a track:", error);
        this.settle(SoundPath.SOUND_PATH_CHANNEL);
      },
    );
  }

  private settle(path: SoundPath): void {
    this.path = path;
    this.update();
  }
}
