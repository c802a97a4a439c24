import { type BlockDecoder, imaAdpcm, microsoftAdpcm } from "./adpcm.ts";
import { clamp, findTag, hasTag, Reader } from "./bytes.ts";

/** Decoded sound at its own rate: one or two channels of equal length, from -1 to 1. */
export interface Recording {
  rate: number;
  channels: Float32Array[];
}

type SampleReader = (data: Reader) => number;

const formats = {
  pcm: 1,
  microsoftAdpcm: 2,
  float: 3,
  aLaw: 6,
  muLaw: 7,
  imaAdpcm: 0x11,
  extensible: 0xfffe,
};

export function readWav(bytes: Uint8Array): Recording | undefined {
  if (!hasTag(bytes, 0, "RIFF") || !hasTag(bytes, 8, "WAVE")) return undefined;
  const header = new Reader(findChunk(bytes, "fmt "));
  let format = header.littleEndian(2);
  const channelCount = header.littleEndian(2);
  const rate = header.littleEndian(4);
  header.take(4);
  const blockSize = header.littleEndian(2);
  const bits = header.littleEndian(2);
  if (format === formats.extensible) {
    header.take(8);
    format = header.littleEndian(2);
  }
  if (channelCount < 1 || channelCount > 2 || rate < 1000 || rate > 192_000) return undefined;

  const data = findChunk(bytes, "data");
  let channels: Float32Array[] = [];
  if (format === formats.imaAdpcm || format === formats.microsoftAdpcm) {
    if (bits !== 4 || blockSize < 8 * channelCount) return undefined;
    channels = readBlocks(
      data,
      channelCount,
      blockSize,
      format === formats.imaAdpcm ? imaAdpcm : microsoftAdpcm,
    );
    // The last block is padded, which would put a gap in a loop.
    const stated = new Reader(findChunk(bytes, "fact")).littleEndian(4);
    if (stated > 0 && channels[0].length - stated < (2 * blockSize) / channelCount) {
      channels = channels.map((samples) => samples.subarray(0, stated));
    }
  } else {
    const readSample = sampleReader(format, bits);
    if (!readSample) return undefined;
    channels = readFrames(data, channelCount, bits / 8, readSample);
  }
  return channels[0].length > 0 ? { rate, channels } : undefined;
}

/** A chunk's content, empty if there is none. */
function findChunk(bytes: Uint8Array, tag: string): Uint8Array {
  const file = new Reader(bytes);
  file.position = 12;
  while (file.left > 0 && !hasTag(bytes, file.position, tag)) {
    file.take(4);
    const size = file.littleEndian(4);
    file.take(size + (size % 2));
  }
  // A wrong length hides the chunks after it.
  const start = file.left > 0 ? file.position : findTag(bytes.subarray(0, 4096), tag);
  if (start < 0) return new Uint8Array();
  file.position = start + 4;
  // A recorder that was interrupted leaves a length of 0.
  return file.take(file.littleEndian(4) || file.left);
}

function sampleReader(format: number, bits: number): SampleReader | undefined {
  if (bits === 8) {
    if (format === formats.pcm) return (data) => (data.byte() - 128) / 128;
    if (format === formats.aLaw) return aLaw;
    if (format === formats.muLaw) return muLaw;
  }
  if (format === formats.pcm && [16, 24, 32].includes(bits)) {
    return (data) => {
      data.position += bits / 8 - 2;
      return data.int16() / 32768;
    };
  }
  if (format === formats.float && bits === 32) {
    const view = new DataView(new ArrayBuffer(4));
    return (data) => {
      view.setUint32(0, data.bigEndian(4));
      return clamp(view.getFloat32(0, true) || 0, -1, 1);
    };
  }
  return undefined;
}

function aLaw(data: Reader): number {
  const code = data.byte() ^ 0x55;
  const segment = (code >> 4) & 7;
  const step = ((code & 15) << 4) + 8;
  const size = segment === 0 ? step : (step + 256) << (segment - 1);
  return (code & 0x80 ? size : -size) / 32768;
}

function muLaw(data: Reader): number {
  const code = ~data.byte();
  const size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132;
  return (code & 0x80 ? -size : size) / 32768;
}

function readFrames(
  bytes: Uint8Array,
  count: number,
  sampleSize: number,
  read: SampleReader,
): Float32Array[] {
  const frames = Math.floor(bytes.length / sampleSize / count);
  const channels = Array.from({ length: count }, () => new Float32Array(frames));
  const data = new Reader(bytes);
  for (let frame = 0; frame < frames; frame++) {
    for (const samples of channels) samples[frame] = read(data);
  }
  return channels;
}

function readBlocks(
  bytes: Uint8Array,
  count: number,
  blockSize: number,
  decode: BlockDecoder,
): Float32Array[] {
  const channels = Array.from(
    { length: count },
    () => new Float32Array(Math.ceil((2 * bytes.length) / count)),
  );
  const lengths = channels.map(() => 0);
  const put = (channel: number, sample: number) => {
    channels[channel][lengths[channel]++] = sample / 32768;
  };
  const data = new Reader(bytes);
  while (data.left >= 8 * count) decode(new Reader(data.take(blockSize)), count, put);
  return channels.map((samples) => samples.subarray(0, Math.min(...lengths)));
}
