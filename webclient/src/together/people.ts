// A session's participants, in words.

import { type Participant, type Party, Role } from "../gen/play.ts";
import { type Child, el } from "../ui/dom.ts";
import { togetherWords } from "./words.ts";

export const HOST = 1;

export function nameOf({ name, number = 0 }: Participant): string {
  const text = togetherWords();
  return name || (number === HOST ? text.host : text.guest(number));
}

/** `actions` gives the buttons beside each. */
export function listPeople(party: Party, actions: (who: Participant) => Child[] = () => []): HTMLElement {
  const text = togetherWords();
  const row = (who: Participant) => {
    const name = who.number === party.you ? text.you(nameOf(who)) : nameOf(who);
    const label = el("span", {}, el("bdi", {}, name), el("small", {}, occupation(who, party)));
    return el("li", { class: "row", "data-number": who.number ?? 0 }, label, ...actions(who));
  };
  return el("ul", { class: "people", "aria-label": text.people }, ...(party.participants ?? []).map(row));
}

function occupation({ pad, role }: Participant, { pads }: Party): string {
  const text = togetherWords();
  if (pad) return pads === 1 ? text.keypad : text.pad(pad);
  return role === Role.ROLE_PLAYER ? text.awaitsPad : text.watches;
}
