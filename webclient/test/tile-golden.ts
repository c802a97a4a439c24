import { readdirSync, readFileSync } from "node:fs";
import type { Recording } from "./tile-replay.ts";

const FOLDER = new URL("../../proto/tile/testdata/", import.meta.url);

export const GOLDEN_NAMES = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".json"))
  .map((name) => name.replace(".json", ""));

export function golden(name: string): Recording {
  return JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), "utf8"));
}
