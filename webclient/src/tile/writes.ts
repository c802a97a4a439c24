/** After a write, further changes are gathered for this long. */
const GATHER_MS = 2000;

/**
 * Returns the function to call at each change. The first change after a quiet spell is written as
 * soon as its frame is done, because a write that starts as the page unloads is lost.
 */
export function paceWrites(write: () => void, page: EventTarget | undefined): () => void {
  let changed = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const flush = () => {
    clearTimeout(timer);
    if (changed) {
      changed = false;
      timer = setTimeout(flush, GATHER_MS);
      write();
    } else {
      timer = undefined;
      page?.removeEventListener("visibilitychange", flush);
    }
  };

  return () => {
    changed = true;
    if (timer !== undefined) return;
    timer = setTimeout(flush, 0);
    // A phone may never wake a page that has been hidden.
    page?.addEventListener("visibilitychange", flush);
  };
}
