// Decodes and plays clips. The library has no use for this, so it is loaded by import() with a game's first clip.

import { decodeMp3 } from "./mp3.ts";
import type { Playable } from "./playback.ts";
import { Sampler } from "./sampler.ts";
import { readScore } from "./score.ts";
import { Sequencer } from "./sequencer.ts";
import { Bank } from "./voices.ts";
import { readWav } from "./wav.ts";

const bytesPerEvent = 100;
const banks = new WeakMap<BaseAudioContext, Bank>();

/** Gives nothing for a file that cannot be played. */
export async function decode(file: Uint8Array): Promise<Playable | undefined> {
  const score = readScore(file);
  if (score) {
    const bytes = score.events.length * bytesPerEvent;
    return { isMusic: true, bytes, start: (cue) => new Sequencer(score, cue, bankOf(cue.output.context)) };
  }
  const recording = readWav(file) ?? (await decodeMp3(file));
  if (!recording) return undefined;
  const bytes = recording.channels.length * recording.channels[0].byteLength;
  return { isMusic: false, bytes, start: (cue) => new Sampler(recording, cue) };
}

function bankOf(context: BaseAudioContext): Bank {
  const bank = banks.get(context) ?? new Bank(context);
  banks.set(context, bank);
  return bank;
}
