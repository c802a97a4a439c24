import { svg } from "./dom.ts";

// Strokes on a grid of 24 by 24.
const PATHS = {
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  left: "M15 6l-6 6 6 6",
  right: "M9 6l6 6-6 6",
  dash: "M4 12h16",
  star: "M12 6v12M6.8 9l10.4 6M17.2 9L6.8 15",
  menu: "M5 7h14M5 12h14M5 17h14",
  close: "M6 6l12 12M18 6L6 18",
  search: "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l4.5 4.5",
  sun: "M12 8a4 4 0 100 8 4 4 0 000-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6L19 19M5 19l1.4-1.4M17.6 6.4L19 5",
  moon: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
  play: "M8 5.5v13l10.5-6.5z",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 9.5a3.5 3.5 0 100 7 3.5 3.5 0 000-7z",
  restart: "M4 12a8 8 0 102.6-5.9L4 8.5M4 4v4.5h4.5",
  rewind: "M11 6l-8 6 8 6zM21 6l-8 6 8 6z",
  power: "M12 3v9M7 6.5a8 8 0 1010 0",
  grid: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  upload: "M12 15V4M7 8.5L12 4l5 4.5M4 15v5h16v-5",
  download: "M12 4v11M7 10.5l5 4.5 5-4.5M4 15v5h16v-5",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  more: "M6 12h.1M12 12h.1M18 12h.1",
  heart: "M12 20l-7.2-7.4a4.7 4.7 0 016.6-6.6l.6.6.6-.6a4.7 4.7 0 016.6 6.6z",
  person: "M12 4a4 4 0 100 8 4 4 0 000-8zM4.5 20.5a7.5 5.5 0 0115 0",
  people:
    "M9 5a3.5 3.5 0 100 7 3.5 3.5 0 000-7zM2.5 20a6.5 5 0 0113 0M16 5.3a3.5 3.5 0 010 6.4M18 15.5a6 5 0 013.5 4.5",
  bookmark: "M6 4h12v17l-6-4.5L6 21z",
  keyboard: "M2.5 6h19v12h-19zM7 10h.1M12 10h.1M17 10h.1M8 14h8",
  bolt: "M13.5 3L5 13.5h6L10.5 21 19 10.5h-6z",
  flag: "M6 21V4h13l-3 4.5 3 4.5H6",
  warning: "M12 4L2.5 20h19zM12 10v4.5M12 17.3v.2",
  clock: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2",
  phone: "M7 3h10v18H7zM11 17.5h2",
  offline: "M3 9a14 14 0 0118 0M6 12.5a9.5 9.5 0 0112 0M9 16a5 5 0 016 0M12 19.3v.2M4 3.5l16 17",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}

/** A play sign made of tiles. */
export function logo(): SVGElement {
  const column = (x: number, rows: number[]) =>
    svg("g", {}, ...rows.map((row) => svg("rect", { x, y: row * 3.5, width: 6, height: 6, rx: 1.2 })));
  const columns = [column(0, [0, 2, 4]), column(7, [1, 3]), column(14, [2])];
  return svg("svg", { class: "logo", viewBox: "0 0 20 20", "aria-hidden": "true" }, ...columns);
}
