import { BLOCK_PIXELS, Block } from "./block.ts";
import { RGB565, RGB888 } from "./format.ts";

/** "TCBC", then the version. */
const PREAMBLE = [0x54, 0x43, 0x42, 0x43, 1];
/** A block's format and digest come before its pixels. */
const PIXELS_AT = 1 + 8;

export function writeCacheFile(blocks: Block[]): Uint8Array<ArrayBuffer> {
  const file = new Uint8Array(
    blocks.reduce((size, b) => size + PIXELS_AT + b.pixels.length, PREAMBLE.length),
  );
  const view = new DataView(file.buffer);
  file.set(PREAMBLE);
  let at = PREAMBLE.length;
  for (const block of blocks) {
    file[at] = block.format;
    view.setUint32(at + 1, block.low, true);
    view.setUint32(at + 5, block.high, true);
    file.set(block.pixels, at + PIXELS_AT);
    at += PIXELS_AT + block.pixels.length;
  }
  return file;
}

/** Returns those of the first `limit` blocks that are intact. */
export function readCacheFile(file: Uint8Array, limit: number): Block[] {
  const blocks: Block[] = [];
  if (PREAMBLE.some((byte, i) => file[i] !== byte)) return blocks;
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  for (let at = PREAMBLE.length, read = 0; read < limit; read++) {
    const format = file[at];
    const end = at + PIXELS_AT + BLOCK_PIXELS * format;
    if ((format !== RGB565 && format !== RGB888) || end > file.length) break;
    const block = new Block(format, file.slice(at + PIXELS_AT, end));
    if (block.low === view.getUint32(at + 1, true) && block.high === view.getUint32(at + 5, true)) {
      blocks.push(block);
    }
    at = end;
  }
  return blocks;
}
