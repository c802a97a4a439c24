// The constants and the header of the picture format. docs/codec.md specifies it.
//
// The decoder must also be quick with no JIT, as in Safari's Lockdown Mode. There every call counts, and `+flag` is one.

export const START_MARK = 0xff;
export const HEADER_SIZE = 12;
export const TILE_SIZE = 8;

/** A pixel format is the number of bytes in a colour. */
export const RGB565 = 2;
export const RGB888 = 3;

const VERSION = 2;
const MAX_SIDE = 640;
const MAX_PIXELS = 640 * 480;
const MAX_HISTORY_BYTES = 32 << 20;

/** Colours as RGB565 or as 0xRRGGBB. */
export type Plane = Uint16Array | Int32Array;

export class StreamError extends Error {
  override name = "StreamError";

  constructor(
    readonly kind: "damaged" | "checksum" | "version",
    message: string,
  ) {
    super(message);
  }
}

export function damaged(cause: string): StreamError {
  return new StreamError("damaged", `the picture stream is damaged: ${cause}`);
}

export interface Header {
  width: number;
  height: number;
  /** The size in tiles. */
  cols: number;
  rows: number;
  format: number;
  history: number;
  /** Names the cache list that the stream draws on, or is 0. */
  listId: number;
  /** Where the stream's checksum starts. */
  hash: number;
}

export function parseHeader(data: Uint8Array): Header {
  if (data.length > 1 && data[1] !== VERSION) {
    throw new StreamError("version", `the picture stream is version ${data[1]}, not ${VERSION}`);
  }
  if (data.length < HEADER_SIZE) throw damaged("the header is cut short");
  const view = new DataView(data.buffer, data.byteOffset, HEADER_SIZE);
  const [width, height] = [view.getUint16(2, true), view.getUint16(4, true)];
  const [format, history] = [data[6], data[7]];
  if (width * height === 0 || Math.max(width, height) > MAX_SIDE || width * height > MAX_PIXELS) {
    throw damaged(`a picture of ${width}x${height}`);
  }
  if (format !== RGB565 && format !== RGB888) throw damaged(`pixel format ${format}`);
  const [cols, rows] = [Math.ceil(width / TILE_SIZE), Math.ceil(height / TILE_SIZE)];
  const frameBytes = cols * rows * TILE_SIZE * TILE_SIZE * (format === RGB565 ? 2 : 4);
  if (history === 0 || history * frameBytes > MAX_HISTORY_BYTES)
    throw damaged(`a history of ${history} frames`);
  const hash = data.subarray(0, HEADER_SIZE).reduce(stir, 0);
  return { width, height, cols, rows, format, history, listId: view.getInt32(8, true), hash };
}

/** Adds a value to a 32-bit hash. */
export function stir(hash: number, value: number): number {
  const product = Math.imul((hash + value + 1) | 0, 0x2c1b3c6d);
  return (product << 15) | (product >>> 17);
}

export function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}
