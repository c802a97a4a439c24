import assert from "node:assert/strict";
import { test } from "node:test";
import { maxMessages } from "../src/sound/midifile.ts";
import { type Knob, readScore } from "../src/sound/score.ts";
import {
  ascii,
  bend,
  bendRange,
  control,
  end,
  midiFile,
  mutations,
  note,
  program,
  song,
  tempo,
  track,
} from "./sound-files.ts";

const ms = (seconds: number) => Math.round(seconds * 1000);
const eventsOf = (file: Uint8Array) => readScore(file)?.events ?? [];
const notesOf = (file: Uint8Array) =>
  eventsOf(file).flatMap((event) => (event.kind === "note" ? [event] : []));
/** Each note as key@start+length. */
const played = (file: Uint8Array) =>
  notesOf(file)
    .map((n) => `${n.key}@${ms(n.time)}+${ms(n.length)}`)
    .join(" ");
const turns = (file: Uint8Array, knob: Knob) =>
  eventsOf(file).flatMap((e) => (e.kind === knob ? [[ms(e.time), Number(e.value.toFixed(3))]] : []));

test("a file written byte by byte, with running status across a meta event", () => {
  const hex =
    "4d546864 00000006 0000 0001 0060 4d54726b 0000001c 00f0027ef7 00903c7f 8140 3c00 00ff010141 003e40 603e00 60ff2f00";
  const file = Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));
  assert.equal(played(file), "60@0+1000 62@1000+500");
  assert.equal(readScore(file)?.duration, 2);
});

test("the tempo track of format 1 governs every track", () => {
  const file = midiFile([track(tempo(500, 60)), track(note(250, 500, 60)), track(note(1000, 100, 64, 1))]);
  assert.equal(played(file), "60@250+750 64@1500+200");
});

test("SMPTE time ignores tempo", () => {
  const file = midiFile([track([...tempo(0, 30), ...note(1000, 500, 60)])], 0xe728);
  assert.equal(played(file), "60@1000+500");
});

test("a RIFF wrapper is taken off", () => {
  const file = Uint8Array.from([...ascii("RIFF\0\0\0\0RMIDdata\0\0\0\0"), ...song(note(0, 100, 60))]);
  assert.equal(played(file), "60@0+100");
});

test("the pedal holds notes until it lifts or their key is struck again", () => {
  const pedal = [...control(50, 64, 127), ...control(900, 64, 0)];
  const file = song(pedal, note(0, 100, 60), note(200, 100, 62), note(400, 100, 62), note(800, 400, 64));
  assert.equal(played(file), "60@0+900 62@200+200 62@400+500 64@800+400");
});

test("notes of one key that overlap, lack a note-off, or are all turned off", () => {
  const legato = song(note(0, 150, 60), note(100, 150, 60), note(200, 150, 60));
  assert.equal(played(legato), "60@0+100 60@100+100 60@200+150");
  assert.equal(played(song([[0, 0x90, 60, 99]], note(100, 100, 60), end(900))), "60@0+100 60@100+100");
  assert.equal(played(song([[0, 0x90, 60, 99]], end(900))), "60@0+900");
  assert.equal(played(song(note(0, 800, 60), control(300, 123, 0))), "60@0+300");
});

test("programs, and drums on channel 10 or by bank", () => {
  const changes = [program(50, 40), program(50, 8, 9), control(150, 0, 120), program(150, 0)].flat();
  const file = song(changes, note(0, 10, 60), note(100, 10, 60), note(120, 10, 36, 9), note(200, 10, 36));
  assert.deepEqual(
    notesOf(file).map((n) => n.program),
    [0, 40, "drums", "drums"],
  );
});

test("bend follows its registered range, and no other parameter", () => {
  const other = [...control(300, 99, 1), ...control(300, 6, 5)];
  const file = song(note(0, 500, 60), bend(100, 4096), bendRange(200, 12), other, bend(400, -8192));
  assert.deepEqual(turns(file, "bend"), [
    [0, 0],
    [100, 100],
    [200, 600],
    [400, -1200],
  ]);
});

test("volume and expression multiply, and a reset restores expression alone", () => {
  const file = song(note(0, 500, 60), control(0, 7, 64), control(100, 11, 64), control(200, 121, 0));
  assert.deepEqual(turns(file, "gain"), [
    [0, 0.254],
    [100, 0.064],
    [200, 0.254],
  ]);
});

test("a flood of turns is thinned, and ends on the last value", () => {
  const flood = Array.from({ length: 128 }, (_, i) => control(100 + i, 10, 127 - i));
  const pans = turns(song(note(0, 500, 60), ...flood), "pan");
  assert.ok(pans.length < 20);
  assert.equal(pans[pans.length - 1][1], -1);
});

test("a flood of notes is thinned, and the notes after it are kept", () => {
  const flood = Array.from({ length: 1000 }, (_, i) => note(0, 10, i % 128));
  const notes = notesOf(song(...flood, note(100, 10, 60)));
  assert.equal(notes.length, 65);
  assert.equal(ms(notes[64].time), 100);
});

test("wrong track lengths and counts lose nothing", () => {
  for (const length of [0, 3, 200]) {
    const file = midiFile([track([...note(0, 100, 60), ...end(100)]), track(note(200, 100, 62))]);
    file[11] = 9;
    file[21] = length;
    assert.equal(played(file), "60@0+100 62@200+100");
  }
});

test("a truncated track plays as far as it goes", () => {
  const file = song(note(0, 100, 60), note(200, 100, 62));
  assert.equal(played(file.subarray(0, file.length - 5)), "60@0+100");
});

test("files with nothing to play", () => {
  const noDivision = midiFile([track(note(0, 100, 60))], 0);
  for (const file of [new Uint8Array(), Uint8Array.from(ascii("MThd")), song(end(100)), noDivision]) {
    assert.equal(readScore(file), undefined);
  }
});

test("the largest clip is cut at the limit", () => {
  const file = new Uint8Array(2 << 20).fill(1);
  file.set(song([[0, 0x90, 60, 100]]));
  assert.equal(notesOf(file).length, maxMessages);
});

test("damaged files give a well-formed score or none", () => {
  const melody = [
    program(0, 5),
    bendRange(0, 12),
    note(0, 300, 60),
    control(9, 64, 127),
    bend(99, 500),
    end(900),
  ];
  const file = midiFile([track(tempo(200, 90)), track(melody.flat()), track(note(50, 9, 36, 9))]);
  let read = 0;
  for (const damaged of mutations(file, 10_000)) {
    const score = readScore(damaged);
    if (!score) continue;
    read++;
    assert.ok(score.duration >= 0.1 && Number.isFinite(score.duration));
    let time = 0;
    for (const event of score.events) {
      assert.ok(event.time >= time && event.time <= score.duration);
      assert.ok(event.kind === "note" ? event.length >= 0 && event.key < 128 : Math.abs(event.value) < 2600);
      time = event.time;
    }
  }
  assert.ok(read > 5000, `only ${read} were read`);
});
