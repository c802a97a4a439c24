/** Reads a file that may be cut short: past its end, every byte is 0. */
export class Reader {
  position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get left(): number {
    return Math.max(0, this.bytes.length - this.position);
  }

  peek(): number {
    return this.bytes[this.position] ?? 0;
  }

  byte(): number {
    return this.bytes[this.position++] ?? 0;
  }

  bigEndian(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value = value * 256 + this.byte();
    return value;
  }

  littleEndian(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value += this.byte() * 256 ** i;
    return value;
  }

  int16(): number {
    return ((this.byte() << 16) | (this.byte() << 24)) >> 16;
  }

  take(size: number): Uint8Array {
    this.position += size;
    return this.bytes.subarray(this.position - size, this.position);
  }
}

export function hasTag(bytes: Uint8Array, position: number, tag: string): boolean {
  for (let i = 0; i < tag.length; i++) {
    if (bytes[position + i] !== tag.charCodeAt(i)) return false;
  }
  return true;
}

/** Where the tag next occurs, or -1. */
export function findTag(bytes: Uint8Array, tag: string, from = 0): number {
  for (let position = from; position < bytes.length; position++) {
    if (hasTag(bytes, position, tag)) return position;
  }
  return -1;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
