// The page for the browser tests of the picture decoder and its store.

export { Block } from "../src/tile/block.ts";
export { openCache } from "../src/tile/cache.ts";
export { loadFile, saveFile } from "../src/tile/store.ts";
export { fromBase64, prepare, replay } from "./tile-replay.ts";
