// The report is in English whatever the page's language, since it is for whoever runs the server.

import type { Hop } from "./hops.ts";

export interface Findings {
  hops: Hop[];
  heard?: boolean;
  /** The most pads that were held at once. */
  pads: number;
}

function hasStorage(): boolean {
  try {
    return Boolean(indexedDB && localStorage);
  } catch {
    return false;
  }
}

export function report({ hops, heard, pads }: Findings): string {
  const features = {
    "secure origin": isSecureContext,
    WebRTC: "RTCPeerConnection" in window,
    "Web Audio": "AudioContext" in window,
    storage: hasStorage(),
    "home screen": matchMedia("(display-mode: standalone)").matches,
  };
  const hopLine = ({ name, url, ms, failure }: Hop) =>
    `${url ?? name}: ${failure ? `${failure.obstacle ? "not tried" : "BROKEN"}, ${failure.cause}` : `ok, ${ms} ms`}`;
  return [
    `tilecast self-test, ${new Date().toISOString()}`,
    location.origin,
    ...hops.filter((hop) => hop.ms !== undefined).map(hopLine),
    `sound: ${heard === undefined ? "not tried" : heard ? "heard" : "NOT HEARD"}`,
    `touch: ${pads === 0 ? "not tried" : `${pads} of 2 keys at once`}`,
    ...Object.entries(features).map(([name, present]) => `${name}: ${present ? "yes" : "no"}`),
    `screen: ${innerWidth} x ${innerHeight} at ${devicePixelRatio}x`,
    navigator.userAgent,
  ].join("\n");
}

/** An insecure origin has no clipboard API, but the old command works there. */
export async function copy(field: HTMLTextAreaElement): Promise<boolean> {
  field.select();
  field.setSelectionRange(0, field.value.length);
  if (document.execCommand("copy")) return true;
  const copied = navigator.clipboard?.writeText(field.value).then(() => true);
  return (await copied?.catch(() => false)) ?? false;
}
