/** What one finger does from landing to lifting. */
export interface Stroke {
  move(event: PointerEvent): void;
  end(): void;
}

/** Follows each finger, or the mouse, that lands on a surface, wherever it then goes. */
export class Pointers {
  private readonly strokes = new Map<number, Stroke>();

  watch(surface: HTMLElement, begin: (event: PointerEvent) => Stroke | undefined): void {
    surface.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.end(event.pointerId);
      const stroke = begin(event);
      if (!stroke) return;
      this.strokes.set(event.pointerId, stroke);
      // A finger is captured by itself.
      if (event.pointerType !== "touch") surface.setPointerCapture(event.pointerId);
    });
    surface.addEventListener("pointermove", (event) => this.strokes.get(event.pointerId)?.move(event));
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"] as const) {
      surface.addEventListener(type, (event) => this.end(event.pointerId));
    }
    // Only this stops Safari's zoom and loupe. It also keeps the focus off the keys.
    for (const type of ["touchstart", "mousedown", "contextmenu"]) {
      surface.addEventListener(type, (event) => event.preventDefault(), { passive: false });
    }
  }

  endAll(): void {
    for (const id of this.strokes.keys()) this.end(id);
  }

  private end(id: number): void {
    const stroke = this.strokes.get(id);
    this.strokes.delete(id);
    stroke?.end();
  }
}
