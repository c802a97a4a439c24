// The browser decodes MP3. It is given only whole frames, and no more than fit in memory.

import { hasTag } from "./bytes.ts";
import type { Recording } from "./wav.ts";

/** 48 MB once decoded: over two minutes of stereo at 44.1 kHz. */
export const maxSamples = 12_000_000;

const mpeg1Kilobits = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const mpeg2Kilobits = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
const mpeg1Rates = [44100, 48000, 32000];
/** By version: MPEG-2.5, reserved, MPEG-2, MPEG-1. */
const rateDivisors = [4, 0, 2, 1];

interface Frame {
  size: number;
  rate: number;
  samples: number;
}

export async function decodeMp3(bytes: Uint8Array): Promise<Recording | undefined> {
  const stream = findMp3Frames(bytes);
  if (!stream) return undefined;
  try {
    // Decoding resamples to the context's rate, so a context at the file's own keeps it small.
    const buffer = await new OfflineAudioContext(1, 1, stream.rate).decodeAudioData(stream.frames);
    const channels = Array.from({ length: buffer.numberOfChannels }, (_, i) => buffer.getChannelData(i));
    return { rate: buffer.sampleRate, channels };
  } catch {
    return undefined;
  }
}

/** The Layer III frames of a file, without tags, wrapping or damage. */
export function findMp3Frames(bytes: Uint8Array): { rate: number; frames: ArrayBuffer } | undefined {
  const frames = new Uint8Array(bytes.length);
  let length = 0;
  let samples = 0;
  let rate = 0;
  let expected = -1;
  for (let position = id3Size(bytes); position < bytes.length; ) {
    const frame = frameAt(bytes, position);
    // Other data can look like a header, so a run must begin with two frames that agree.
    const real =
      frame && (position === expected || frameAt(bytes, position + frame.size)?.rate === frame.rate);
    if (!real || frame.rate !== (rate || frame.rate)) {
      position++;
      continue;
    }
    samples += frame.samples;
    if (samples > maxSamples) break;
    rate = frame.rate;
    expected = position + frame.size;
    frames.set(bytes.subarray(position, expected), length);
    length += frame.size;
    position = expected;
  }
  return length > 0 ? { rate, frames: frames.buffer.slice(0, length) } : undefined;
}

function id3Size(bytes: Uint8Array): number {
  if (!hasTag(bytes, 0, "ID3")) return 0;
  const size = 10 + bytes.subarray(6, 10).reduce((sum, byte) => sum * 128 + byte, 0);
  return size < bytes.length ? size : 0;
}

function frameAt(bytes: Uint8Array, position: number): Frame | undefined {
  if (bytes[position] !== 0xff || (bytes[position + 1] & 0xe6) !== 0xe2) return undefined;
  const divisor = rateDivisors[(bytes[position + 1] >> 3) & 3];
  const speeds = bytes[position + 2];
  const kilobits = (divisor === 1 ? mpeg1Kilobits : mpeg2Kilobits)[speeds >> 4];
  const rate = mpeg1Rates[(speeds >> 2) & 3] / divisor;
  if (!kilobits || !Number.isFinite(rate)) return undefined;
  const length = divisor === 1 ? 1152 : 576;
  const size = Math.floor((length * kilobits * 125) / rate) + ((speeds >> 1) & 1);
  const channels = bytes[position + 3] >> 6 === 3 ? 1 : 2;
  return position + size <= bytes.length ? { size, rate, samples: length * channels } : undefined;
}
