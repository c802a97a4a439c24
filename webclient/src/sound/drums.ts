// The General MIDI drum kit. Each drum is computed once, when it is first hit.

import { noiseSource } from "./playback.ts";

/** Adds one ingredient of a drum to its samples. Decay is a time constant, in seconds. */
interface Part {
  decay: number;
  mix(samples: Float32Array, rate: number): void;
}

/** A sine that starts at bend times its pitch and settles, as a skin does. */
function tone(level: number, decay: number, hertz: number, bend = 1): Part {
  return {
    decay,
    mix(samples, rate) {
      const fall = Math.exp(-1 / (decay * rate));
      const settle = Math.exp(-1 / (0.3 * decay * rate));
      let amplitude = level;
      let excess = bend - 1;
      let phase = 0;
      for (let i = 0; i < samples.length && amplitude > 1e-4; i++) {
        samples[i] += amplitude * Math.sin(phase);
        phase += (2 * Math.PI * hertz * (1 + excess)) / rate;
        amplitude *= fall;
        excess *= settle;
      }
    },
  };
}

/** A band of noise, narrower as sharpness grows, and struck anew every so many seconds if it rattles. */
function hiss(level: number, decay: number, hertz: number, sharpness = 0.8, rattle = 0): Part {
  return {
    decay,
    mix(samples, rate) {
      const noise = noiseSource(hertz);
      const filter = bandPass(hertz / rate, sharpness);
      const fall = Math.exp(-1 / (decay * rate));
      const period = Math.round(rattle * rate);
      let amplitude = level;
      for (let i = 0; i < samples.length && amplitude > 1e-4; i++) {
        samples[i] += amplitude * filter(noise()) * (period ? 1 - (i % period) / period : 1);
        amplitude *= fall;
      }
    },
  };
}

/** A two-pole filter, scaled so that noise comes out equally strong from any band. */
export function bandPass(cyclesPerSample: number, sharpness: number): (input: number) => number {
  const angle = 2 * Math.PI * Math.min(cyclesPerSample, 0.45);
  const alpha = Math.sin(angle) / (2 * sharpness);
  const scale = Math.sqrt(alpha / (1 + alpha));
  const feedback1 = (2 * Math.cos(angle)) / (1 + alpha);
  const feedback2 = (alpha - 1) / (1 + alpha);
  let last = 0;
  let older = 0;
  return (input) => {
    const state = input + feedback1 * last + feedback2 * older;
    const output = (state - older) * scale;
    older = last;
    last = state;
    return output;
  };
}

const kick = (hertz: number) => [tone(1, 0.07, hertz, 3.2), tone(0.3, 0.02, 190, 2), hiss(0.2, 0.006, 2500)];
const snare = (hertz: number) => [tone(0.5, 0.04, hertz, 1.5), hiss(0.55, 0.06, hertz * 16, 0.5)];
const tom = (hertz: number) => [tone(0.8, 0.12, hertz, 1.6), hiss(0.2, 0.025, hertz * 9)];
const hand = (hertz: number, decay: number) => [tone(0.65, decay, hertz, 1.15), hiss(0.15, 0.008, 2200)];
const hat = (decay: number) => [hiss(0.22, decay, 9000, 1.6), hiss(0.09, decay, 6700, 14)];
const block = (hertz: number) => [tone(0.55, 0.022, hertz), hiss(0.15, 0.005, hertz * 2.5)];
const bell = (level: number, decay: number, hertz: number) => [
  tone(level, decay, hertz),
  tone(level * 0.7, decay * 0.7, hertz * 1.48),
  tone(level * 0.3, decay * 0.4, hertz * 3.1),
];
const cymbal = (level: number, decay: number, hertz: number) => [
  hiss(level, decay, hertz, 1.1),
  hiss(level * 0.35, decay, hertz * 0.63, 25),
  hiss(level * 0.6, decay * 0.2, hertz * 0.5),
];

const kit: Record<number, Part[]> = {
  27: [tone(0.5, 0.025, 300, 9)], // High Q. Keys below 35 and above 81 are from General MIDI 2.
  28: [hiss(0.5, 0.025, 1800)], // Slap.
  29: [hiss(0.3, 0.05, 900, 3)], // Scratches.
  30: [hiss(0.3, 0.05, 600, 3)],
  31: block(2100), // Sticks, click and metronome.
  32: block(1500),
  33: block(1200),
  34: bell(0.2, 0.1, 2100),
  35: kick(52),
  36: kick(60),
  37: [tone(0.35, 0.015, 480), hiss(0.4, 0.012, 1900, 2)], // Side stick.
  38: snare(185),
  39: [hiss(0.7, 0.04, 1300, 1.5, 0.011)], // Clap.
  40: snare(225),
  41: tom(82),
  42: hat(0.025),
  43: tom(98),
  44: hat(0.035),
  45: tom(117),
  46: hat(0.17),
  47: tom(140),
  48: tom(165),
  49: cymbal(0.27, 0.4, 6000), // Crash.
  50: tom(196),
  51: cymbal(0.12, 0.3, 8000), // Ride.
  52: cymbal(0.27, 0.28, 3800), // China.
  53: [...bell(0.12, 0.25, 2400), ...hat(0.05)],
  54: [hiss(0.3, 0.07, 7500, 4, 0.02)], // Tambourine.
  55: cymbal(0.24, 0.18, 7200), // Splash.
  56: bell(0.3, 0.07, 560), // Cowbell.
  57: cymbal(0.27, 0.42, 5200),
  58: [hiss(0.35, 0.22, 2600, 5, 0.035)], // Vibraslap.
  59: cymbal(0.12, 0.3, 7000),
  60: hand(420, 0.04), // Bongos.
  61: hand(310, 0.05),
  62: hand(340, 0.02), // Congas.
  63: hand(290, 0.07),
  64: hand(205, 0.08),
  65: [...hand(400, 0.07), hiss(0.15, 0.05, 3000, 4)], // Timbales.
  66: [...hand(270, 0.09), hiss(0.15, 0.05, 2300, 4)],
  67: bell(0.22, 0.08, 900), // Agogos.
  68: bell(0.22, 0.09, 660),
  69: [hiss(0.2, 0.04, 7000, 1.5)], // Cabasa.
  70: [hiss(0.2, 0.022, 8500, 1.5)], // Maracas.
  71: [tone(0.22, 0.06, 2500)], // Whistles.
  72: [tone(0.22, 0.2, 2100)],
  73: [hiss(0.35, 0.04, 3000, 3, 0.009)], // Guiros.
  74: [hiss(0.35, 0.13, 2700, 3, 0.018)],
  75: block(2500), // Claves and woodblocks.
  76: block(950),
  77: block(700),
  78: [tone(0.35, 0.06, 750, 0.6)], // Cuicas.
  79: [tone(0.35, 0.1, 330, 1.7)],
  80: bell(0.12, 0.035, 4300), // Triangles.
  81: bell(0.12, 0.35, 4300),
  82: [hiss(0.2, 0.035, 6000, 1.5)], // Shaker.
  83: [hiss(0.22, 0.15, 6200, 9, 0.045)], // Jingle bell.
  84: [hiss(0.15, 0.35, 7000, 25, 0.06)], // Bell tree.
  85: [hiss(0.45, 0.012, 2200, 4)], // Castanets.
  86: hand(95, 0.05), // Surdos.
  87: hand(75, 0.18),
};

/** Keys of one group cut each other short, as closing a hi-hat does. */
const chokeGroups = [
  [42, 44, 46],
  [71, 72],
  [73, 74],
  [78, 79],
  [80, 81],
  [86, 87],
];

export function chokes(key: number, other: number): boolean {
  return chokeGroups.some((group) => group.includes(key) && group.includes(other));
}

export function renderDrum(context: BaseAudioContext, key: number): AudioBuffer | undefined {
  const parts = kit[key];
  if (!parts) return undefined;
  const rate = context.sampleRate;
  const seconds = 6 * Math.max(...parts.map((part) => part.decay));
  const buffer = context.createBuffer(1, Math.ceil(seconds * rate), rate);
  for (const part of parts) part.mix(buffer.getChannelData(0), rate);
  return buffer;
}
