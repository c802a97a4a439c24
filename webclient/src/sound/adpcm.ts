// The two 4-bit ADPCM codings of WAV files. Each block starts afresh from its own header.

import { clamp, type Reader } from "./bytes.ts";

/** Hands each 16-bit sample of one block to put, in order within its channel. */
export type BlockDecoder = (
  block: Reader,
  channelCount: number,
  put: (channel: number, sample: number) => void,
) => void;

const imaSteps = [
  7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97,
  107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724,
  796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026,
  4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500,
  20350, 22385, 24623, 27086, 29794, 32767,
];
const imaIndexChanges = [-1, -1, -1, -1, 2, 4, 6, 8];

export const imaAdpcm: BlockDecoder = (block, channelCount, put) => {
  const decoders = Array.from({ length: channelCount }, (_, channel) => {
    let sample = block.int16();
    let index = Math.min(block.littleEndian(2) & 0xff, 88);
    put(channel, sample);
    return (code: number) => {
      const step = imaSteps[index];
      const change =
        (step >> 3) + (code & 4 ? step : 0) + (code & 2 ? step >> 1 : 0) + (code & 1 ? step >> 2 : 0);
      sample = clamp(code & 8 ? sample - change : sample + change, -32768, 32767);
      index = clamp(index + imaIndexChanges[code & 7], 0, 88);
      put(channel, sample);
    };
  });
  // Channels take turns of four bytes.
  for (let i = 0; block.left > 0; i++) {
    const decode = decoders[(i >> 2) % channelCount];
    const byte = block.byte();
    decode(byte & 15);
    decode(byte >> 4);
  }
};

const microsoftLastWeights = [256, 512, 0, 192, 240, 460, 392];
const microsoftOlderWeights = [0, -256, 0, 64, 0, -208, -232];
/** By the size of the signed code. */
const microsoftStepFactors = [230, 230, 230, 230, 307, 409, 512, 614, 768];

export const microsoftAdpcm: BlockDecoder = (block, channelCount, put) => {
  const forEachChannel = (read: () => number) => Array.from({ length: channelCount }, read);
  const predictors = forEachChannel(() => Math.min(block.byte(), 6));
  const [steps, lasts, olders] = [0, 1, 2].map(() => forEachChannel(() => block.int16()));
  const decoders = predictors.map((predictor, channel) => {
    let [step, last, older] = [steps[channel], lasts[channel], olders[channel]];
    put(channel, older);
    put(channel, last);
    return (code: number) => {
      const signed = code < 8 ? code : code - 16;
      const guess = (last * microsoftLastWeights[predictor] + older * microsoftOlderWeights[predictor]) / 256;
      older = last;
      last = clamp(Math.trunc(guess) + signed * step, -32768, 32767);
      step = clamp((step * microsoftStepFactors[Math.abs(signed)]) >> 8, 16, 1 << 20);
      put(channel, last);
    };
  });
  while (block.left > 0) {
    const byte = block.byte();
    decoders[0](byte >> 4);
    decoders[channelCount - 1](byte & 15);
  }
};
