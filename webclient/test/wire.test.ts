// The Go side is held to the same bytes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { decodeDown, decodePiece, decodeUp, encodeDown, encodePiece, encodeUp } from "../src/gen/play.ts";

const CODECS = {
  Piece: { encode: encodePiece, decode: decodePiece },
  Up: { encode: encodeUp, decode: decodeUp },
  Down: { encode: encodeDown, decode: decodeDown },
};
const BYTES_FIELDS = ["data", "digest", "cache_list", "adpcm", "before", "key", "padding"];
const toBytes = (text: string) => new Uint8Array(Buffer.from(text, "base64"));

const pinned: { type: keyof typeof CODECS; hex: string; message: object }[] = JSON.parse(
  readFileSync(new URL("../../proto/playpb/testdata/wire.json", import.meta.url), "utf8"),
  (name, value) =>
    !BYTES_FIELDS.includes(name) ? value : Array.isArray(value) ? value.map(toBytes) : toBytes(value),
);

for (const { type, hex, message } of pinned) {
  test(`${type} ${hex}`, () => {
    assert.equal(Buffer.from(CODECS[type].encode(message)).toString("hex"), hex);
    assert.deepEqual(CODECS[type].decode(new Uint8Array(Buffer.from(hex, "hex"))), message);
  });
}

test("a kind of message that the page does not know is skipped", () => {
  assert.deepEqual(decodeDown(Uint8Array.of(0xfa, 0x07, 0x02, 0x08, 0x01)), {});
});
