import type { Game } from "../gen/api.ts";

/** The games that have every word of the query, with those that have them in the title first. Then come those in `also`. */
export function search(games: Game[], query: string, also: ReadonlySet<string> = new Set()): Game[] {
  const terms = fold(query).split(/\s+/);
  const matches = (text: string) => {
    const folded = fold(text);
    return terms.every((term) => folded.includes(term));
  };
  const byTitle = games.filter((game) => matches(game.title));
  const byAnything = games.filter((game) =>
    matches([game.title, game.vendor, game.description, ...game.tags].join(" ")),
  );
  return [...new Set([...byTitle, ...byAnything, ...games.filter(({ id }) => also.has(id))])];
}

// Chinese input methods and titles often have full-width letters and digits.
function fold(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}
