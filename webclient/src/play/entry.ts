/** What a game's entry field can take of a text: `limit` UTF-16 units, and no half of a character. */
export function admit(text: string, limit: number, digitsOnly: boolean): string {
  // A Chinese input method may give full-width digits.
  const allowed = digitsOnly ? text.normalize("NFKC").replace(/\D/g, "") : text;
  return allowed.slice(0, limit).replace(/[\ud800-\udbff]$/, "");
}
