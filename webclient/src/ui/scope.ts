/** Whatever a screen has set up outside its own elements, to be undone when it goes. */
export class Scope {
  closed = false;
  private readonly cleanups: (() => void)[] = [];

  on<E extends Event>(
    target: EventTarget,
    type: string,
    listener: (event: E) => void,
    capture = false,
  ): void {
    target.addEventListener(type, listener as EventListener, capture);
    this.defer(() => target.removeEventListener(type, listener as EventListener, capture));
  }

  defer(cleanup: () => void): void {
    this.cleanups.push(cleanup);
  }

  close(): void {
    this.closed = true;
    for (const cleanup of this.cleanups.splice(0).reverse()) cleanup();
  }
}
