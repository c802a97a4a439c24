import type { BlockCache } from "./cache.ts";
import { damaged, HEADER_SIZE, parseHeader, START_MARK } from "./format.ts";
import { EMPTY_LISTING } from "./list.ts";
import { Stream } from "./stream.ts";

export interface Picture {
  width: number;
  height: number;
  rgba: Uint8ClampedArray<ArrayBuffer>;
}

/** Turns coded frames into pictures. It takes blocks from the cache, and adds those that were costly. */
export class Decoder {
  private stream: Stream | undefined;
  /** That of the latest stream. */
  private listing = EMPTY_LISTING;

  constructor(private readonly cache?: BlockCache) {}

  /**
   * Returns the next picture, which is valid until the next call. It throws a StreamError on a
   * damaged stream, and then gives null until a frame starts a stream.
   */
  decode(data: Uint8Array): Picture | null {
    const starts = data[0] === START_MARK;
    const running = this.stream;
    this.stream = undefined;
    const stream = starts ? this.start(data) : running;
    if (!stream) return null;
    stream.decode(starts ? data.subarray(HEADER_SIZE) : data);
    this.stream = stream;
    return { width: stream.header.width, height: stream.header.height, rgba: stream.screen.rgba };
  }

  private start(data: Uint8Array): Stream {
    const header = parseHeader(data);
    const known = [EMPTY_LISTING, this.listing].find(({ id }) => id === header.listId);
    const listing = this.cache?.listing(header.listId) ?? known;
    if (!listing) throw damaged("the stream draws on an unknown cache list");
    this.listing = listing;
    return new Stream(header, listing.blocks, this.cache);
  }
}
