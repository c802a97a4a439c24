// The General MIDI programs. A note is one to three wavetables, each under its own envelope:
// a bright layer that dies first makes a pluck, and one that swells late makes a horn.

function series(count: number, strength: (harmonic: number) => number): number[] {
  return Array.from({ length: count }, (_, i) => strength(i + 1));
}

/** The strength of each harmonic, from the fundamental up. */
export const waves = {
  sine: [1],
  soft: [1, 0.35, 0.12, 0.05, 0.02],
  warm: series(14, (n) => n ** -1.5),
  saw: series(48, (n) => Math.exp(-n / 28) / n),
  square: series(31, (n) => ((n % 2) * Math.exp(-n / 28)) / n),
  hollow: series(13, (n) => (n % 2 ? 1 : 0.06) * n ** -1.3),
  // A string lacks the harmonics that have a node where it is struck or plucked.
  hammer: series(20, (n) => Math.abs(Math.sin((n * Math.PI) / 8)) * n ** -1.6),
  pluck: series(32, (n) => Math.abs(Math.sin((n * Math.PI) / 5.3)) * Math.exp(-n / 20) * n ** -0.8),
  brass: series(24, (n) => n ** 0.3 * Math.exp(-n / 3.6)),
  reed: [0.7, 0.8, 1, 0.55, 0.5, 0.25, 0.12, 0.1, 0.06, 0.04, 0.02],
  voice: [1, 0.7, 0.5, 0.14, 0.04, 0.02, 0.03, 0.06, 0.05, 0.02],
  drawbar: [1, 0.8, 0.6, 0.35, 0, 0.2, 0, 0.18],
  pipes: [1, 0.7, 0.2, 0.5, 0.06, 0.2, 0, 0.3, 0, 0.06, 0, 0.1, 0, 0, 0, 0.1],
  fuzz: series(28, (n) => (n % 2 ? 1 : 0.6) * Math.exp(-n / 14) * n ** -0.6),
};

export interface Layer {
  /** Noise is a band around the layer's pitch. */
  wave: keyof typeof waves | "noise";
  level: number;
  /** Of the note's frequency. */
  ratio: number;
  /** Seconds to reach the level. */
  attack: number;
  /** Time constant of the fall towards sustain, in seconds, at middle C. */
  decay: number;
  /** A share of the level. */
  sustain: number;
}

export interface Instrument {
  /** Time constant of the fall after the key is let go. */
  release: number;
  /** The first is the body. The others grow stronger with velocity. */
  layers: Layer[];
}

function struck(wave: Layer["wave"], level: number, decay: number, ratio = 1): Layer {
  return { wave, level, ratio, attack: 0.003, decay, sustain: 0 };
}

function held(wave: Layer["wave"], level: number, attack: number, ratio = 1, sustain = 0.85): Layer {
  return { wave, level, ratio, attack, decay: 0.35, sustain };
}

function instrument(release: number, ...layers: Layer[]): Instrument {
  return { release, layers };
}

/** Two layers a few cents apart beat slowly, like several players. */
function ensemble(release: number, wave: Layer["wave"], other: Layer["wave"], attack: number): Instrument {
  return instrument(
    release,
    held(wave, 0.62, attack, 0.9985, 0.95),
    held(other, 0.36, attack * 1.3, 1.004, 0.95),
  );
}

/** Each entry serves the programs from its number up to the next entry's. */
const programs: Record<number, Instrument> = {
  // Pianos: grand, bright, honky-tonk, electric, harpsichord, clavinet.
  0: instrument(0.07, struck("soft", 0.7, 1.2), struck("hammer", 0.65, 0.45, 1.0006)),
  1: instrument(0.07, struck("hammer", 0.8, 1), struck("pluck", 0.45, 0.35, 1.0006)),
  3: instrument(0.07, struck("hammer", 0.75, 0.9, 0.998), struck("hammer", 0.55, 0.6, 1.005)),
  4: instrument(0.08, struck("sine", 0.8, 1.3), struck("warm", 0.4, 0.4), struck("sine", 0.1, 0.07, 14)),
  6: instrument(0.05, struck("pluck", 0.85, 0.7), struck("saw", 0.35, 0.4, 2)),
  7: instrument(0.02, struck("reed", 0.7, 0.6), struck("pluck", 0.5, 0.12)),
  // Tuned percussion: celesta and glockenspiel, music box, vibraphone, marimba, xylophone, bells, dulcimer.
  8: instrument(0.25, struck("sine", 1, 0.9), struck("sine", 0.3, 0.25, 4), struck("sine", 0.15, 0.1, 5.4)),
  10: instrument(0.3, struck("soft", 1, 0.8), struck("sine", 0.3, 0.15, 6.27)),
  11: instrument(0.15, struck("sine", 1, 1.4), struck("sine", 0.3, 0.35, 4)),
  12: instrument(0.15, struck("sine", 1.3, 0.25), struck("sine", 0.5, 0.05, 4)),
  13: instrument(0.12, struck("sine", 1.2, 0.2), struck("hollow", 0.7, 0.06, 3)),
  14: instrument(
    0.5,
    struck("soft", 0.7, 1.5),
    struck("sine", 0.45, 0.9, 2.76),
    struck("sine", 0.25, 0.4, 5.4),
  ),
  15: instrument(0.25, struck("hammer", 0.8, 0.7), struck("pluck", 0.45, 0.3, 1.003)),
  // Organs: drawbar, percussive and rock, church, reed and accordion, harmonica, bandoneon.
  16: instrument(0.02, held("drawbar", 0.7, 0.008, 1, 1), held("sine", 0.2, 0.008, 2.004, 1)),
  17: instrument(0.02, held("drawbar", 0.7, 0.006, 1, 1), struck("sine", 0.5, 0.15, 3)),
  19: ensemble(0.15, "pipes", "pipes", 0.05),
  20: ensemble(0.03, "reed", "square", 0.03),
  22: instrument(0.03, held("reed", 0.55, 0.03), held("square", 0.3, 0.06)),
  23: ensemble(0.03, "reed", "saw", 0.025),
  // Guitars: nylon, steel, jazz, clean, muted, overdriven and distorted, harmonics.
  24: instrument(0.07, struck("soft", 0.7, 0.7), struck("pluck", 0.7, 0.14)),
  25: instrument(0.07, struck("warm", 0.65, 1), struck("pluck", 0.6, 0.4)),
  26: instrument(0.05, struck("soft", 0.85, 0.9), struck("hammer", 0.4, 0.2)),
  27: instrument(0.05, struck("hammer", 0.75, 1), struck("pluck", 0.45, 0.3, 1.002)),
  28: instrument(0.025, struck("warm", 1, 0.11), struck("pluck", 0.5, 0.03)),
  29: instrument(0.035, held("fuzz", 0.7, 0.004, 1, 0.7), held("saw", 0.3, 0.004, 1.003, 0.6)),
  31: instrument(0.1, struck("sine", 0.9, 0.8), struck("soft", 0.3, 0.3, 2)),
  // Basses, rich enough to be heard on a phone: upright, electric, fretless, slap, synthetic.
  32: instrument(0.04, struck("soft", 1.1, 0.45), struck("hammer", 0.5, 0.12)),
  33: instrument(0.03, struck("warm", 1.05, 0.7), struck("hammer", 0.45, 0.14)),
  35: instrument(0.04, struck("soft", 0.95, 0.9), held("voice", 0.35, 0.06, 1, 0.3)),
  36: instrument(0.03, struck("warm", 1, 0.6), struck("pluck", 0.7, 0.06)),
  38: instrument(0.025, held("warm", 0.85, 0.004, 1, 0.7), struck("saw", 0.6, 0.08)),
  39: instrument(0.025, held("hollow", 0.9, 0.004, 1, 0.7), struck("fuzz", 0.5, 0.08)),
  // Strings: violin and viola, cello and bass, tremolo, pizzicato, harp, timpani.
  40: instrument(0.07, held("saw", 0.6, 0.05), held("reed", 0.25, 0.09, 1.001)),
  42: instrument(0.08, held("warm", 0.55, 0.05), held("saw", 0.35, 0.08, 1.001)),
  44: instrument(0.1, held("saw", 0.62, 0.04, 0.997), held("saw", 0.42, 0.04, 1.009)),
  45: instrument(0.1, struck("soft", 1.1, 0.15), struck("hammer", 0.6, 0.06, 1.004)),
  46: instrument(0.35, struck("soft", 0.9, 0.7), struck("hammer", 0.3, 0.15)),
  47: instrument(0.3, struck("soft", 1.3, 0.3), struck("sine", 0.6, 0.2, 1.5), struck("noise", 0.7, 0.04, 3)),
  // Ensembles: strings, slow strings, synthetic strings, choirs, orchestra hit.
  48: ensemble(0.12, "saw", "saw", 0.06),
  49: ensemble(0.2, "warm", "saw", 0.22),
  50: ensemble(0.18, "saw", "warm", 0.11),
  52: ensemble(0.15, "voice", "voice", 0.1),
  53: ensemble(0.12, "soft", "voice", 0.05),
  55: instrument(
    0.12,
    struck("brass", 1, 0.2),
    struck("saw", 0.7, 0.2, 0.502),
    struck("noise", 0.4, 0.08, 4),
  ),
  // Brass: trumpet and trombone, tuba, muted trumpet, horn, section, synthetic.
  56: instrument(0.04, held("warm", 0.4, 0.015), held("brass", 0.6, 0.045, 1, 0.7)),
  58: instrument(0.05, held("soft", 0.7, 0.025), held("brass", 0.35, 0.05, 1, 0.6)),
  59: instrument(0.04, held("brass", 0.5, 0.02), held("fuzz", 0.3, 0.04, 2)),
  60: instrument(0.08, held("soft", 0.6, 0.04), held("voice", 0.3, 0.08)),
  61: instrument(0.06, held("saw", 0.6, 0.02, 0.9985), held("brass", 0.55, 0.045, 1.003, 0.65)),
  62: instrument(0.06, held("warm", 0.6, 0.012, 0.9985), held("saw", 0.55, 0.04, 1.004, 0.5)),
  // Reeds: saxophones, oboe and English horn, bassoon, clarinet.
  64: instrument(0.04, held("voice", 0.55, 0.02), held("fuzz", 0.35, 0.04, 1, 0.7)),
  68: instrument(0.04, held("reed", 0.8, 0.025)),
  70: instrument(0.04, held("voice", 0.55, 0.03), held("reed", 0.3, 0.04)),
  71: instrument(0.04, held("hollow", 0.85, 0.03)),
  // Pipes: piccolo and flute, recorder, pan flute and bottle, shakuhachi, whistle and ocarina.
  72: instrument(0.05, held("soft", 0.85, 0.04), held("noise", 0.08, 0.015, 2, 0.3)),
  74: instrument(0.04, held("sine", 0.6, 0.02), held("hollow", 0.25, 0.03)),
  75: instrument(0.07, held("sine", 0.6, 0.04), held("hollow", 0.25, 0.05), held("noise", 0.2, 0.01, 3, 0.2)),
  77: instrument(0.07, held("soft", 0.8, 0.07), held("noise", 0.2, 0.03, 2, 0.35)),
  78: instrument(0.05, held("sine", 0.9, 0.03)),
  // Leads: square, sawtooth, calliope and chiff, charang, voice, fifths, bass and lead.
  80: instrument(0.02, held("square", 0.75, 0.005)),
  81: ensemble(0.025, "saw", "saw", 0.005),
  82: instrument(0.04, held("hollow", 0.75, 0.02), struck("noise", 0.3, 0.05, 3)),
  84: instrument(0.03, held("fuzz", 0.65, 0.005), struck("pluck", 0.35, 0.2, 1.003)),
  85: ensemble(0.06, "voice", "soft", 0.03),
  86: instrument(0.04, held("saw", 0.65, 0.008), held("saw", 0.45, 0.008, 1.498)),
  87: instrument(0.03, held("saw", 0.65, 0.005), held("hollow", 0.4, 0.005, 0.5)),
  // Pads: new age, warm, polysynth, choir, bowed, metallic, halo and sweep.
  88: instrument(
    0.25,
    held("soft", 0.65, 0.06),
    struck("sine", 0.35, 0.5, 4.004),
    struck("hollow", 0.3, 0.4),
  ),
  89: ensemble(0.3, "soft", "warm", 0.25),
  90: ensemble(0.15, "warm", "saw", 0.02),
  91: ensemble(0.3, "voice", "soft", 0.2),
  92: ensemble(0.3, "hollow", "soft", 0.25),
  93: ensemble(0.3, "reed", "pipes", 0.25),
  94: instrument(0.3, held("voice", 0.6, 0.12), held("saw", 0.4, 0.8, 1.004)),
  // Effects: rain, soundtrack, crystal, atmosphere and brightness, goblins, echoes and science fiction.
  96: instrument(0.25, held("hollow", 0.6, 0.005, 1, 0.4), struck("sine", 0.4, 0.15, 5.02)),
  97: instrument(0.35, held("warm", 0.6, 0.3), held("warm", 0.4, 0.5, 1.498)),
  98: instrument(0.35, struck("sine", 0.9, 0.9), struck("soft", 0.35, 0.4, 3.5)),
  99: instrument(0.25, held("soft", 0.6, 0.05, 1, 0.6), struck("pluck", 0.6, 0.45, 1.003)),
  101: ensemble(0.35, "hollow", "voice", 0.5),
  102: ensemble(0.35, "voice", "pluck", 0.02),
  // Ethnic: sitar, banjo and shamisen, koto, kalimba, bagpipe, fiddle, shanai.
  104: instrument(0.2, struck("pluck", 0.8, 0.9), struck("fuzz", 0.35, 0.7, 2.004)),
  105: instrument(0.08, struck("reed", 0.8, 0.3), struck("pluck", 0.6, 0.1)),
  107: instrument(0.2, struck("hammer", 0.85, 0.55), struck("pluck", 0.5, 0.13)),
  108: instrument(0.15, struck("sine", 1.25, 0.35), struck("sine", 0.35, 0.04, 5.9)),
  109: ensemble(0.03, "reed", "fuzz", 0.02),
  110: instrument(0.06, held("saw", 0.6, 0.03), held("reed", 0.3, 0.05)),
  111: instrument(0.04, held("reed", 0.5, 0.02), held("brass", 0.35, 0.03)),
  // Percussive: tinkle bell, agogo, steel drum, woodblock, taiko, toms, reverse cymbal.
  112: instrument(0.3, struck("sine", 0.9, 0.6), struck("sine", 0.45, 0.3, 2.76)),
  113: instrument(0.1, struck("sine", 1, 0.14), struck("sine", 0.6, 0.08, 2.4)),
  114: instrument(0.15, struck("soft", 0.9, 0.4), struck("soft", 0.45, 0.25, 2.01)),
  115: instrument(0.04, struck("sine", 1.4, 0.035, 2), struck("noise", 0.5, 0.01, 6)),
  116: instrument(0.2, struck("soft", 1.5, 0.16, 0.5), struck("noise", 0.9, 0.05, 1.5)),
  117: instrument(0.15, struck("sine", 1.4, 0.15, 0.5), struck("noise", 0.6, 0.04, 4)),
  119: instrument(0.02, held("noise", 0.7, 1.8, 20)),
  // Sound effects: fret and breath, seashore, bird, telephone, helicopter, applause, gunshot.
  120: instrument(0.05, struck("noise", 0.5, 0.1, 6)),
  122: instrument(0.5, held("noise", 0.45, 0.9, 3, 0.5)),
  123: instrument(0.04, struck("sine", 0.5, 0.12, 8), struck("sine", 0.45, 0.12, 8.05)),
  124: instrument(0.03, held("hollow", 0.4, 0.005, 4), held("hollow", 0.35, 0.005, 4.07)),
  125: instrument(0.15, held("noise", 0.6, 0.2, 0.7), held("saw", 0.4, 0.2, 0.06)),
  126: instrument(0.3, held("noise", 0.5, 0.3, 6)),
  127: instrument(0.15, struck("noise", 1.5, 0.16, 1.5), struck("noise", 1, 0.05, 8)),
};

export function instrumentFor(program: number): Instrument {
  return programs[program] ?? instrumentFor(program - 1);
}
