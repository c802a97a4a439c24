import type { Clip, Samples, Sound } from "../gen/play.ts";
import { Clips } from "./clips.ts";
import { playTrack, SamplePlayer } from "./live.ts";
import { Mixer } from "./mixer.ts";
import type { Playable } from "./playback.ts";

const tickMs = 200;
/** After so many ticks with a clock that stands still, a context is given up for dead. */
const stuckTicks = 10;
/** A sound delayed by less than this starts late but whole: its attack matters more. */
const forgivenDelayMs = 250;
const maxChannels = 16;
/** Safari lets sound start when a finger lifts, not when it lands. */
const gestures = ["pointerup", "touchend", "click", "keydown"];

/** What the game wants to hear on a channel, whether or not it can be heard now. */
interface Channel {
  loop: boolean;
  offsetMs: number;
  askedAt: number;
  clip?: Playable;
  stop?: () => void;
}

interface Output {
  context: AudioContext;
  mixer: Mixer;
  samples: SamplePlayer;
  clock: number;
  stillTicks: number;
}

/** Plays a game's sound. Without Web Audio it is silent, and no method throws. */
export class Speaker {
  private readonly clips = new Clips();
  private readonly channels = new Map<number, Channel>();
  private output?: Output;
  private timer?: number;
  private volume = 1;
  private muted = false;
  private closed = false;
  private audible = false;
  private track?: MediaStream;
  private stopTrack?: () => void;

  /** The listener is told whenever sound becomes audible, or stops being so. */
  constructor(private readonly onAudible?: (audible: boolean) => void) {}

  /** Call it synchronously in a tap. From then on, any tap or key revives interrupted sound. */
  unlock(): void {
    if (this.closed) return;
    for (const gesture of gestures) window.addEventListener(gesture, this.wake, true);
    document.addEventListener("visibilitychange", this.followVisibility);
    this.timer ??= window.setInterval(() => this.tick(), tickMs);
    this.wake();
  }

  addClip(part: Clip): void {
    this.clips.add(part);
  }

  play({ channel: number = 0, digest, loop = false, offset_ms = 0 }: Sound): void {
    this.forget(number);
    if (this.closed || !digest?.length) return;
    if (this.channels.size >= maxChannels) {
      const numbers = [...this.channels.keys()];
      this.forget(numbers.find((oldest) => !this.channels.get(oldest)?.loop) ?? numbers[0]);
    }
    const channel: Channel = { loop, offsetMs: offset_ms, askedAt: performance.now() };
    this.channels.set(number, channel);
    void this.clips.open(digest).then((clip) => {
      channel.clip = clip;
      this.update();
    });
  }

  addSamples(samples: Samples): void {
    if (this.audible) this.output?.samples.add(samples);
  }

  /** Plays a track, in place of any before it. */
  playTrack(track: MediaStream): void {
    this.pauseLive();
    this.track = track;
    this.update();
  }

  setGameVolume(percent: number): void {
    this.volume = percent > 0 ? Math.min(percent / 100, 1) : 0;
    this.output?.mixer.setVolume(this.volume);
  }

  /** Muting frees the phone's audio for other apps. Call it in a tap to turn sound on again at once. */
  setMuted(muted: boolean): void {
    this.muted = muted;
    if (muted) this.release();
    else if (this.timer !== undefined) this.wake();
  }

  /** Stops all sound and drops half-received clips, for when the connection is lost. */
  silence(): void {
    for (const number of this.channels.keys()) this.forget(number);
    this.clips.dropUnfinished();
    this.pauseLive();
    this.track = undefined;
  }

  close(): void {
    this.closed = true;
    for (const gesture of gestures) window.removeEventListener(gesture, this.wake, true);
    document.removeEventListener("visibilitychange", this.followVisibility);
    window.clearInterval(this.timer);
    this.silence();
    this.release();
  }

  private forget(number: number): void {
    this.channels.get(number)?.stop?.();
    this.channels.delete(number);
  }

  private pauseLive(): void {
    this.output?.samples.stop();
    this.stopTrack?.();
    this.stopTrack = undefined;
  }

  private readonly wake = (): void => {
    if (this.muted || this.closed || document.hidden) return;
    // After a call or a lock, Safari's context may never run again, whatever its state says.
    if (this.output && this.output.stillTicks >= stuckTicks) this.release();
    this.output ??= this.createOutput();
    this.resume();
  };

  /** iOS lets a "playback" session run on in a locked phone, where it holds the lock screen and other apps' music. */
  private readonly followVisibility = (): void => {
    if (!this.output) {
      this.wake();
      return;
    }
    setAudioSession(document.hidden ? "auto" : "playback");
    if (document.hidden) this.output.context.suspend().catch(() => {});
    // Its state may still read "running", if the suspension is not through yet.
    else this.output.context.resume().catch(() => {});
  };

  private resume(): void {
    const context = this.output?.context;
    // A refusal is no error: the next tap tries again.
    if (context && context.state !== "running") context.resume().catch(() => {});
  }

  private createOutput(): Output | undefined {
    try {
      const context = new AudioContext();
      setAudioSession("playback");
      context.onstatechange = () => this.update();
      // A context may be running from the start, with no change to report.
      queueMicrotask(() => this.update());
      const mixer = new Mixer(context, this.volume);
      return { context, mixer, samples: new SamplePlayer(mixer.input), clock: 0, stillTicks: 0 };
    } catch {
      return undefined;
    }
  }

  private release(): void {
    const { output } = this;
    if (!output) return;
    this.output = undefined;
    this.update();
    setAudioSession("auto");
    output.mixer.setVolume(0);
    // Closing in mid-wave would click.
    window.setTimeout(() => output.context.close().catch(() => {}), 100);
  }

  private tick(): void {
    const { output } = this;
    if (!output || document.hidden) return;
    const clock = output.context.currentTime;
    output.stillTicks = clock === output.clock ? output.stillTicks + 1 : 0;
    output.clock = clock;
    this.update();
    output.mixer.tick();
  }

  /** Starts what should be heard, at the place that the game has reached, or stops all if nothing can be. */
  private update(): void {
    const { output } = this;
    const audible = output?.context.state === "running" && output.stillTicks < stuckTicks;
    if (audible !== this.audible) {
      this.audible = audible;
      this.pauseLive();
      this.onAudible?.(audible);
    }
    if (audible && this.track) this.stopTrack ??= playTrack(this.track, output.mixer.input);
    for (const channel of this.channels.values()) {
      if (!audible) {
        channel.stop?.();
        channel.stop = undefined;
      } else if (channel.clip && !channel.stop) {
        const delay = performance.now() - channel.askedAt;
        const offsetMs = channel.offsetMs + (delay < forgivenDelayMs ? 0 : delay);
        channel.stop = output.mixer.play(channel.clip, channel.loop, offsetMs / 1000);
      }
    }
  }
}

/** Only a "playback" session is heard past an iPhone's silent switch. */
function setAudioSession(type: "playback" | "auto"): void {
  const { audioSession } = navigator as { audioSession?: { type: string } };
  if (audioSession) audioSession.type = type;
}
