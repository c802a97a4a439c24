// Writes a zip with no compression, which no browser does for us.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

function crc32(data: Uint8Array): number {
  return ~data.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), ~0);
}

const u16 = (value: number) => [value & 0xff, (value >>> 8) & 0xff];
const u32 = (value: number) => [...u16(value), ...u16(value >>> 16)];

const VERSION = u16(20);
const NAMES_IN_UTF8 = u16(0x800);
const STORED = u16(0);
const FIRST_DAY = [...u16(0), ...u16(0x21)];

export async function zip(files: [name: string, content: Blob][]): Promise<Blob> {
  const entries: Blob[] = [];
  const directory: number[] = [];
  let offset = 0;
  for (const [name, content] of files) {
    const encoded = new TextEncoder().encode(name);
    const crc = crc32(new Uint8Array(await content.arrayBuffer()));
    const sizes = [...u32(content.size), ...u32(content.size), ...u16(encoded.length), ...u16(0)];
    const shared = [...VERSION, ...NAMES_IN_UTF8, ...STORED, ...FIRST_DAY, ...u32(crc), ...sizes];
    const entry = new Blob([Uint8Array.from([...u32(0x04034b50), ...shared, ...encoded]), content]);
    const commentDiskAndAttributes = [...u16(0), ...u16(0), ...u16(0), ...u32(0)];
    directory.push(...u32(0x02014b50), ...VERSION, ...shared, ...commentDiskAndAttributes);
    directory.push(...u32(offset), ...encoded);
    entries.push(entry);
    offset += entry.size;
  }
  const counts = [...u16(0), ...u16(0), ...u16(files.length), ...u16(files.length)];
  const end = [...u32(0x06054b50), ...counts, ...u32(directory.length), ...u32(offset), ...u16(0)];
  return new Blob([...entries, Uint8Array.from(directory), Uint8Array.from(end)]);
}
