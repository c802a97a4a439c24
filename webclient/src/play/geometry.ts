export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  left: number;
  top: number;
}

// Pixels of one size look best, and are worth this much of the picture's width.
const EVEN_PIXELS_PRICE = 0.06;

/** The size in CSS pixels of a picture that is as large as fits, in proportion. */
export function fit(picture: Size, room: Size, pixelRatio: number): Size {
  const largest = Math.min(room.width / picture.width, room.height / picture.height) * pixelRatio;
  const even = Math.floor(largest);
  const scale = (even >= largest * (1 - EVEN_PIXELS_PRICE) ? even : largest) / pixelRatio;
  return { width: picture.width * scale, height: picture.height * scale };
}

/** The picture's pixel under a point of the page, or the nearest one. */
export function pixelAt(x: number, y: number, shown: Box, picture: Size): { x: number; y: number } {
  const along = (offset: number, length: number, pixels: number) =>
    Math.max(0, Math.min(pixels - 1, Math.floor((offset * pixels) / length)));
  return {
    x: along(x - shown.left, shown.width, picture.width),
    y: along(y - shown.top, shown.height, picture.height),
  };
}

// What a pixel out of line costs, against one of distance. Controls stand in rows: a step
// to the side should stay in its row, and a step up or down should not pass over one.
const SIDESTEP_PRICE = { horizontal: 4, vertical: 0.1 };

/** The index of the box that comes next after `from` along one axis, where (x, y) is a unit step; or -1. */
export function neighbour(from: Box, boxes: Box[], x: number, y: number): number {
  const [fromAlong, fromAcross] = spans(from, x);
  const costs = boxes.map((box) => {
    const [along, across] = spans(box, x);
    const ahead = x + y > 0 ? along.start - fromAlong.end : fromAlong.start - along.end;
    const aside = Math.max(0, across.start - fromAcross.end + 1, fromAcross.start - across.end + 1);
    // Among boxes that are in line, the one that starts most nearly where this one does.
    const tieBreak = Math.abs(across.start - fromAcross.start) / 100;
    const detour = aside * SIDESTEP_PRICE[x ? "horizontal" : "vertical"];
    return ahead < -1 ? Infinity : ahead + detour + tieBreak;
  });
  const least = Math.min(...costs);
  return least < Infinity ? costs.indexOf(least) : -1;
}

/** A box's extent along a step, and across it. */
function spans({ left, top, width, height }: Box, horizontal: number): { start: number; end: number }[] {
  const both = [
    { start: left, end: left + width },
    { start: top, end: top + height },
  ];
  return horizontal ? both : both.reverse();
}
