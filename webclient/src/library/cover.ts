// A game's cover. One that has no picture gets a pixel landscape that follows from its id.

import { pageKeepsLogin } from "../account/frame.ts";
import { request } from "../api.ts";
import type { Game } from "../gen/api.ts";
import { href } from "../route.ts";
import { el, svg } from "../ui/dom.ts";

const WIDTH = 48;
const HEIGHT = 36;

type Colour = [hue: number, saturation: number, lightness: number];

// A hue past 360 makes the sky blend through red rather than green.
const MOODS: Record<"zenith" | "horizon" | "land", Colour>[] = [
  { zenith: [262, 52, 34], horizon: [388, 96, 72], land: [268, 48, 14] },
  { zenith: [208, 78, 46], horizon: [172, 72, 80], land: [178, 62, 15] },
  { zenith: [346, 68, 46], horizon: [404, 98, 72], land: [338, 56, 15] },
  { zenith: [230, 58, 20], horizon: [196, 74, 58], land: [228, 54, 10] },
  { zenith: [186, 46, 32], horizon: [120, 40, 80], land: [168, 48, 11] },
  { zenith: [16, 80, 48], horizon: [46, 98, 74], land: [8, 56, 17] },
  { zenith: [246, 56, 48], horizon: [338, 92, 82], land: [250, 44, 17] },
  { zenith: [216, 70, 40], horizon: [204, 86, 84], land: [220, 52, 17] },
];

type Random = () => number;
/** Gives the height of land for each column. */
type Terrain = (random: Random) => (x: number) => number;

const hills: Terrain = (random) => {
  const [phase, stretch] = [random() * 7, 4 + random() * 3];
  return (x) => 3 + 2.2 * Math.sin(x / stretch + phase) + Math.sin(x / 2.9 + phase * 3) * 0.6;
};

const peaks: Terrain = (random) => {
  const summits = [0, 1, 2, 3].map((i) => ({ at: Math.round((i + random()) * 12), top: 3 + random() * 6 }));
  return (x) => Math.max(0, ...summits.map(({ at, top }) => top - Math.abs(x - at) * 0.8));
};

const towers: Terrain = (random) => {
  let height = 0;
  let until = 0;
  return (x) => {
    if (x >= until) [height, until] = [random() * 8, x + 2 + random() * 3];
    return height;
  };
};

const TERRAINS = [hills, peaks, peaks, towers];

// A browser's own lazy loading fetches several screens ahead, which would be most of the first view's bytes.
const nearView = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      nearView.unobserve(target);
      target.setAttribute("src", target.getAttribute("data-src") ?? "");
    }
  },
  { rootMargin: "60px" },
);

export function cover(game: Game, size: "small" | "full" = "small"): HTMLElement {
  const frame = el("div", { class: "cover", "aria-hidden": "true" });
  const drawInstead = () => frame.replaceChildren(landscape(game), el("b", {}, game.title));
  if (game.cover) {
    const path = `${game.cover}&size=${size}`;
    const picture = el("img", { decoding: "async", alt: "", "data-src": href(path) });
    nearView.observe(picture);
    // Where covers are for players only, and no cookie says who asks.
    const fetchInstead = () =>
      request("GET", path, undefined, { read: (response) => response.blob() }).then((blob) => {
        picture.src = URL.createObjectURL(blob);
        picture.onload = () => URL.revokeObjectURL(picture.src);
      }, drawInstead);
    picture.addEventListener("error", () =>
      pageKeepsLogin && !picture.src.startsWith("blob:") ? fetchInstead() : drawInstead(),
    );
    // Cut to the frame, a console's screen would lose half its title.
    picture.addEventListener("load", () =>
      picture.classList.toggle("whole", picture.naturalWidth > picture.naturalHeight),
    );
    frame.append(picture);
  } else drawInstead();
  return frame;
}

function landscape(game: Game): SVGElement {
  const random = seeded(game.id);
  const pick = <T>(choices: T[]) => choices[Math.floor(random() * choices.length)];
  const { zenith, horizon, land } = pick(MOODS);
  const terrain = pick(TERRAINS);

  const bands = [0, 6, 11, 15, 18, 21].map((y, i) =>
    svg("rect", { y, width: WIDTH, height: HEIGHT - y, fill: blend(zenith, horizon, i / 5) }),
  );
  const stars = Array.from({ length: 6 }, () => `M${whole(random, WIDTH)} ${whole(random, 13)}h.6v.6h-.6z`);
  const sun = disc(17 + whole(random, 14), 10 + whole(random, 7), 3 + whole(random, 3));
  const haze: Colour = [zenith[0], zenith[1] * 0.8, 52];
  const ridges = [25, 30, 36].map((base, i) =>
    svg("path", { d: ridge(base, terrain(random)), fill: blend(haze, land, (i + 1) / 3) }),
  );
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "xMidYMid slice" },
    ...bands,
    svg("path", { d: stars.join(""), fill: "#fff8" }),
    svg("path", { d: sun, fill: "#fff6dc" }),
    ...ridges,
  );
}

function ridge(base: number, heightAt: (x: number) => number): string {
  const steps = Array.from({ length: WIDTH }, (_, x) => `V${Math.round(base - 1 - heightAt(x))}h1`);
  return `M0 ${HEIGHT}${steps.join("")}V${HEIGHT}z`;
}

function disc(x: number, y: number, radius: number): string {
  const rows = Array.from({ length: 2 * radius }, (_, row) => {
    const half = Math.round(Math.sqrt(radius ** 2 - (row + 0.5 - radius) ** 2));
    return `M${x - half} ${y - radius + row}h${2 * half}v1h${-2 * half}z`;
  });
  return rows.join("");
}

function blend(from: Colour, to: Colour, share: number): string {
  const [hue, saturation, lightness] = from.map((value, i) => Math.round(value + (to[i] - value) * share));
  return `hsl(${hue},${saturation}%,${lightness}%)`;
}

function whole(random: Random, below: number): number {
  return Math.floor(random() * below);
}

function seeded(text: string): Random {
  let state = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) state = Math.imul(state ^ text.charCodeAt(i), 0x01000193);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
  };
}
