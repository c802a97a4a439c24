import type { Clip } from "../gen/play.ts";
import type { Playable } from "./playback.ts";

const megabyte = 1 << 20;
const maxClipBytes = 2 * megabyte;
/** All that one connection may send, so only the clips of earlier ones are ever dropped. */
const maxFileBytes = 16 * megabyte;
const maxDecodedBytes = 32 * megabyte;

/** A map that drops its oldest entries to stay within a budget. The newest always stays. */
class Budgeted<T> {
  private readonly entries = new Map<string, { value: T; size: number }>();
  private size = 0;

  constructor(private readonly budget: number) {}

  get(key: string): T | undefined {
    return this.entries.get(key)?.value;
  }

  set(key: string, value: T, size: number): void {
    this.delete(key);
    for (const oldest of this.entries.keys()) {
      if (this.size + size <= this.budget) break;
      this.delete(oldest);
    }
    this.entries.set(key, { value, size });
    this.size += size;
  }

  delete(key: string): void {
    this.size -= this.entries.get(key)?.size ?? 0;
    this.entries.delete(key);
  }
}

/** Puts clips together from their parts, keeps the files, and decodes them on demand. */
export class Clips {
  private arriving = new Budgeted<{ file: Uint8Array; received: number }>(maxFileBytes);
  private readonly files = new Budgeted<Uint8Array>(maxFileBytes);
  private readonly decoded = new Budgeted<Promise<Playable | undefined>>(maxDecodedBytes);

  add({ digest, size = 0, data = new Uint8Array() }: Clip): void {
    if (!digest || size <= 0 || size > maxClipBytes) return;
    const key = digest.join();
    const clip = this.arriving.get(key) ?? { file: new Uint8Array(size), received: 0 };
    this.arriving.delete(key);
    if (clip.file.length !== size || clip.received + data.length > size) return;
    clip.file.set(data, clip.received);
    clip.received += data.length;
    if (clip.received < size) this.arriving.set(key, clip, size);
    else this.files.set(key, clip.file, size);
  }

  dropUnfinished(): void {
    this.arriving = new Budgeted(maxFileBytes);
  }

  /** Gives nothing for a clip that is unknown or cannot be played. */
  async open(digest: Uint8Array): Promise<Playable | undefined> {
    const key = digest.join();
    const file = this.files.get(key);
    if (!file) return undefined;
    // Without its script a clip is silent, and the game goes on.
    const decoder = await import("./lazy.ts").catch(() => undefined);
    if (!decoder) return undefined;
    let decoding = this.decoded.get(key);
    if (!decoding) {
      decoding = decoder.decode(file);
      this.decoded.set(key, decoding, file.length);
    }
    const playable = await decoding;
    this.decoded.set(key, decoding, playable?.bytes ?? file.length);
    return playable;
  }
}
