// An invite's link, and the ways to pass it on.

import type { NewInvite } from "../gen/api.ts";
import { button, el } from "../ui/dom.ts";
import type { Outcome } from "../ui/form.ts";
import { togetherWords } from "./words.ts";

export function showLink({ url, qr_code }: NewInvite, outcome: Outcome): HTMLElement {
  const text = togetherWords();
  const png = Uint8Array.from(atob(qr_code), (byte) => byte.charCodeAt(0));
  const code = el("img", {
    alt: text.qrCode,
    src: URL.createObjectURL(new Blob([png], { type: "image/png" })),
  });
  code.addEventListener("load", () => URL.revokeObjectURL(code.src));
  const field = el("input", { readonly: "", value: url, "aria-label": text.link });
  const select = () => field.setSelectionRange(0, url.length);
  field.addEventListener("focus", select);

  const copy = async () => {
    field.focus();
    select();
    // A page on plain HTTP, as on a home network, has no navigator.clipboard.
    const copied =
      document.execCommand("copy") ||
      (await navigator.clipboard?.writeText(url).then(
        () => true,
        () => false,
      ));
    outcome.say(copied ? text.copied : text.notCopied, !copied);
  };
  // To close the phone's own sheet is a rejection too.
  const share = () => navigator.share({ url }).catch(() => {});
  return el(
    "div",
    { class: "link" },
    code,
    el(
      "div",
      { class: "row" },
      field,
      button({ class: "pill", name: "copy" }, copy, text.copy),
      "share" in navigator && button({ class: "pill", name: "share" }, share, text.share),
    ),
  );
}
