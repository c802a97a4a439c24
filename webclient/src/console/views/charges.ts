// What a game's trial found of how it charges.

import type { GameCharges } from "../../gen/api.ts";
import { words } from "../words/words.ts";

/** One sentence for each finding, and none for a game that does not charge. */
export function describeCharges(charges: GameCharges = {}): string[] {
  const text = words().charges;
  const { first } = charges;
  const lines = (charges.methods ?? []).map((method) => (method === "sms" ? text.sms : text.plugin));
  if (first) {
    lines.push(
      text[first.kind]((first.price_fen / 100).toFixed(2)),
      first.goes_on ? text.goesOn : text.stops,
    );
  } else if (lines.length > 0) {
    lines.push(text.unreached);
  }
  if (charges.needs_pack) lines.push(text.needsPack(charges.missing_pack ?? ""));
  if (charges.leaks) lines.push(text.leaks);
  if (charges.not_sold) lines.push(text.notSold);
  return lines;
}
