import type { Block } from "./block.ts";
import { readCacheFile, writeCacheFile } from "./cachefile.ts";
import { type Listing, makeListing } from "./list.ts";
import { loadFile, saveFile } from "./store.ts";
import { paceWrites } from "./writes.ts";

/** Keeps a game's blocks within 1.6 MB, and the list under 7 KB before the screen's are added. */
const MAX_BLOCKS = 2048;
/** How many lists may be on their way to an agent at once. */
const MAX_LISTINGS = 4;
/** How long a game's start waits for storage. */
const LOAD_TIMEOUT_MS = 500;

/**
 * The costly blocks of one game's pictures, kept from one stream to the next.
 *
 * When it is full, blocks of the oldest session make room, the last used first. A session never
 * pushes out its own blocks, so hours of play cannot displace the title screen that it began with.
 */
export class BlockCache {
  /** Called when the cache comes to differ from its file. */
  onChange: (() => void) | undefined;
  /** Gives the blocks of the last picture decoded, which a new stream is likely to show. */
  screen: (() => Block[]) | undefined;

  /** In order of first use. */
  private readonly thisSession = new Map<string, Block>();
  /** The next to go is first. */
  private readonly earlier = new Map<string, Block>();
  private listings: Listing[] = [];

  /** Names the blocks held. Whatever is dropped later, they stay at hand for the stream that uses this list. */
  list(): Uint8Array {
    const blocks = [...this.blocks(), ...(this.screen?.() ?? [])];
    const listing = makeListing([...new Map(blocks.map((block) => [block.name, block])).values()]);
    this.listings = [listing, ...this.listings].slice(0, MAX_LISTINGS);
    return listing.bytes.slice();
  }

  listing(id: number): Listing | undefined {
    return this.listings.find((listing) => listing.id === id);
  }

  /** Notes that this session has used a block. */
  keep(block: Block): void {
    if (this.thisSession.has(block.name) || this.thisSession.size === MAX_BLOCKS) return;
    this.earlier.delete(block.name);
    this.thisSession.set(block.name, block);
    this.makeRoom();
    this.onChange?.();
  }

  /** Keeps a block that may have spoilt a picture out of the next list. */
  distrust(block: Block): void {
    this.thisSession.delete(block.name);
    this.earlier.delete(block.name);
    this.screen = undefined;
    this.onChange?.();
  }

  toFile(): Uint8Array<ArrayBuffer> {
    return writeCacheFile(this.blocks());
  }

  /** Adds the intact blocks of a file, as those of earlier sessions. */
  addFile(file: Uint8Array): void {
    for (const block of readCacheFile(file, MAX_BLOCKS).reverse()) {
      if (!this.thisSession.has(block.name)) this.earlier.set(block.name, block);
    }
    this.makeRoom();
  }

  private blocks(): Block[] {
    return [...this.thisSession.values(), ...[...this.earlier.values()].reverse()];
  }

  private makeRoom(): void {
    for (const name of this.earlier.keys()) {
      if (this.thisSession.size + this.earlier.size <= MAX_BLOCKS) return;
      this.earlier.delete(name);
    }
  }
}

/** Opens a game's cache. It never rejects or hangs: trouble with storage only makes the cache smaller. */
export function openCache(game: string): Promise<BlockCache> {
  const cache = new BlockCache();
  // Storage that answers late is still read before it is written, so that it loses nothing.
  const loaded = loadFile(game).then(
    (file) => file && cache.addFile(file),
    () => {},
  );

  const save = () => void loaded.then(() => saveFile(game, cache.toFile())).catch(() => {});
  cache.onChange = paceWrites(save, globalThis.document);

  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LOAD_TIMEOUT_MS, cache);
    void loaded.then(() => {
      clearTimeout(timer);
      resolve(cache);
    });
  });
}
