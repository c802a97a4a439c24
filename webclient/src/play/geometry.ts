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
