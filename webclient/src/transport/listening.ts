// Asks for a game's continuous sound, by the best path that the wire has: see docs/protocol.md.

import { type Down, SoundPath, type Up } from "../gen/play.ts";
import type { TrackSlot } from "./wire.ts";

export class Listening {
  private streamed = false;
  private wanted = false;
  /** Unknown until a track has been tried for. */
  private path?: SoundPath;
  private offered = false;
  private listening = false;

  constructor(
    private readonly slot: TrackSlot | undefined,
    private readonly send: (up: Up) => void,
    private readonly play: (track: MediaStream) => void,
  ) {
    if (!slot) this.path = SoundPath.SOUND_PATH_CHANNEL;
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
    if (down.track_answer) {
      this.slot?.accept(down.track_answer.sdp ?? "").then((track) => {
        this.play(track);
        this.settle(SoundPath.SOUND_PATH_TRACK);
      }, this.doWithoutTrack);
    }
  }

  private update(): void {
    if (!this.streamed || this.wanted === this.listening) return;
    if (this.path) {
      this.listening = this.wanted;
      this.send({ listen: { path: this.wanted ? this.path : undefined } });
    } else if (!this.offered) {
      this.offered = true;
      this.slot?.offer().then((sdp) => this.send({ track_offer: { sdp } }), this.doWithoutTrack);
    }
  }

  private settle(path: SoundPath): void {
    this.path = path;
    this.update();
  }

  private readonly doWithoutTrack = (error: unknown): void => {
    console.warn("tilecast: taking sound without a track:", error);
    this.settle(SoundPath.SOUND_PATH_CHANNEL);
  };
}
