/** The blocks of one game's pictures, kept between streams. This version keeps none. */
export class BlockCache {
  list(): Uint8Array {
    return new Uint8Array(0);
  }
}

export function openCache(_game: string): Promise<BlockCache> {
  return Promise.resolve(new BlockCache());
}
