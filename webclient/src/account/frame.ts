// How a login lasts in a frame of another site, where the browser withholds the ordinary cookie.

import { keepLoginSecret, loginSecret } from "../settings.ts";

const HEADER = "Tilecast-Login";

export const isFramed = globalThis.window !== undefined && window.top !== window;

/** Safari without partitioned cookies keeps no cookie at all in such a frame, so there the page keeps the login's secret. */
const keeper =
  !isFramed || keeps("SameSite=Lax")
    ? "cookie"
    : keeps("SameSite=None; Secure; Partitioned")
      ? "partitioned"
      : "page";

/** Then only `request` can show who is playing, and an image or a link cannot. */
export const pageKeepsLogin = keeper === "page";

function keeps(attributes: string): boolean {
  // Another frame may be trying at the same time.
  const probe = `tilecast-${Math.random().toString(36).slice(2)}=1`;
  try {
    // biome-ignore-start lint/suspicious/noDocumentCookie: Safari has the Cookie Store API only from 18.4.
    document.cookie = `${probe}; ${attributes}`;
    const kept = document.cookie.includes(probe);
    document.cookie = `${probe}; Max-Age=0; ${attributes}`;
    // biome-ignore-end lint/suspicious/noDocumentCookie: as above.
    return kept;
  } catch {
    return false;
  }
}

export function loginHeaders(): Record<string, string> {
  return keeper === "cookie" ? {} : { [HEADER]: pageKeepsLogin ? loginSecret() : keeper };
}

export function noteLogin(response: Response): void {
  const secret = response.headers.get(HEADER);
  if (secret) keepLoginSecret(secret);
}
