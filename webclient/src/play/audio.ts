// The sound of a game's screen: the agent's messages go to the speaker, as the player's setting allows.

import type { Down } from "../gen/play.ts";
import { setting } from "../settings.ts";
import { Speaker } from "../sound/speaker.ts";
import type { Scope } from "../ui/scope.ts";
import { playPastSilentSwitch } from "./ringer.ts";

export class GameAudio {
  readonly speaker: Speaker;
  private readonly updateRinger: () => void;

  /** `audible` is told whether anybody can hear. */
  constructor(scope: Scope, audible: (audible: boolean) => void) {
    this.speaker = new Speaker(audible);
    this.updateRinger = playPastSilentSwitch(scope, () => setting("sound"));
    scope.defer(() => this.speaker.close());
  }

  applySetting(): void {
    this.speaker.setMuted(!setting("sound"));
    this.updateRinger();
  }

  receive(down: Down): void {
    if (down.welcome) this.speaker.setGameVolume(100);
    if (down.clip) this.speaker.addClip(down.clip);
    if (down.samples) this.speaker.addSamples(down.samples);
    if (down.sound) this.speaker.play(down.sound);
    if (down.volume) this.speaker.setGameVolume(down.volume.percent ?? 0);
  }
}
