// Logging in through an OpenID Connect provider. The page keeps each attempt's secret until the provider answers.

import { ApiError, request } from "../api.ts";
import type { OIDCAttempt, OIDCRequest } from "../gen/api.ts";
import { gameAt } from "../route.ts";
import { keepForTab, keptForTab } from "../settings.ts";
import { isFramed } from "./frame.ts";

/** An attempt, and the page that began it. */
type Departure = OIDCAttempt & { from: string };

/** The provider's answers to a silent login that needs the player. */
const NEEDS_PLAYER = /^(login|interaction|consent|account_selection)_required$/;

/** The page is about to be replaced or closed. */
const leaving = () => new Promise<never>(() => {});

function begin(silent: boolean): Promise<OIDCAttempt> {
  const body: OIDCRequest = { game: gameAt(location.pathname), silent };
  return request("POST", "/api/v1/oidc/begin", body);
}

/** Takes this page to the provider. Most refuse to be shown in a frame, so there it may only answer, and not ask. */
export async function goToProvider(how: "assign" | "replace"): Promise<void> {
  const departure: Departure = { ...(await begin(isFramed)), from: location.href };
  if (!keepForTab("oidc", departure))
    throw new ApiError(isFramed ? "must_log_in" : "oidc_failed", "no storage");
  location[how](departure.url);
}

/** Has a window of its own show the provider. Once that has answered, `answered` is given what finishes the login. */
export async function askInWindow(
  popup: Window,
  answered: (finish: () => Promise<void>) => void,
): Promise<void> {
  const attempt = await begin(false);
  const listen = ({ origin, data }: MessageEvent) => {
    if (origin !== location.origin || data?.oidc !== attempt.state) return;
    removeEventListener("message", listen);
    answered(() => finish(attempt, new URLSearchParams(data)));
  };
  addEventListener("message", listen);
  popup.location.replace(attempt.url);
}

/** Acts on the address's fragment, which either asks for a login or has the provider's answer. */
export async function followProvider(fragment: URLSearchParams): Promise<void> {
  if (!fragment.has("oidc")) return goToProvider("replace").then(leaving);
  const departure = keptForTab("oidc") as Departure | null;
  if (departure?.state === fragment.get("oidc")) {
    keepForTab("oidc", null);
    await finish(departure, fragment);
    if (new URL(departure.from).pathname === location.pathname) return;
    location.replace(departure.from);
  } else if (openerIsOurs()) {
    opener.postMessage(Object.fromEntries(fragment), location.origin);
    close();
  } else if (fragment.get("error")) {
    throw new ApiError("oidc_failed", fragment.get("error") ?? "");
  } else {
    // The provider has cut this window off from the frame that opened it, or an app has moved the login to another
    // tab. The provider knows the player by now, so they can play here.
    await goToProvider("replace");
  }
  return leaving();
}

async function finish({ secret, state }: OIDCAttempt, answer: URLSearchParams): Promise<void> {
  const error = answer.get("error");
  if (error) throw new ApiError(NEEDS_PLAYER.test(error) ? "must_log_in" : "oidc_failed", error);
  await request("POST", "/api/v1/oidc/finish", { secret, state, code: answer.get("code") });
}

function openerIsOurs(): boolean {
  try {
    return opener.location.origin === location.origin && opener.top !== opener;
  } catch {
    return false;
  }
}
