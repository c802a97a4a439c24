import { el } from "../ui/dom.ts";
import { words } from "../words/words.ts";

/** When something was saved. Seconds are shown, since a game may save twice in a minute. */
export function savedAt(time: string): HTMLElement {
  const date = new Date(time);
  const text = date.toLocaleString(words().tag, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
  });
  return el("time", { datetime: time }, text);
}

export function day(time: string): string {
  return new Date(time).toLocaleDateString(words().tag, { month: "short", day: "numeric" });
}
