/** Such as "¥2.00". */
export function yuan(fen: number): string {
  const size = Math.abs(fen);
  const whole = Math.floor(size / 100).toLocaleString("en");
  return `${fen < 0 ? "−" : ""}¥${whole}.${String(size % 100).padStart(2, "0")}`;
}

/** Reads an amount in yuan, such as "2.5". A Chinese input method may give full-width digits. */
export function parseYuan(text: string): number | undefined {
  const match = /^(\d{1,9})(?:[.。](\d{1,2}))?$/.exec(text.normalize("NFKC").trim());
  return match ? Number(match[1]) * 100 + Number((match[2] ?? "").padEnd(2, "0")) : undefined;
}
