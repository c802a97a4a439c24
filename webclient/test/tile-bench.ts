// Checks and times the decoder on a folder of recordings: tsx test/tile-bench.ts DIR

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { prepare, type Recording, replay } from "./tile-replay.ts";

function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const folder = process.argv[2] ?? "../proto/tile/testdata";
let frames = 0;
let milliseconds = 0;
for (const name of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
  const recording: Recording = JSON.parse(readFileSync(join(folder, name), "utf8"));
  const decode = prepare(recording);
  const before = cpuMilliseconds();
  decode();
  milliseconds += cpuMilliseconds() - before;
  replay(recording);
  frames += recording.frames.length;
}
console.log(`${frames} frames exact, ${(milliseconds / frames).toFixed(3)} ms of CPU a frame`);
