// Tries each hop between this browser and a game, as `tilecast doctor` does.

import { ApiError, requestSeat } from "../api.ts";
import type { Session as Seat } from "../gen/api.ts";
import { Session } from "../play/session.ts";
import { href } from "../route.ts";
import { openCache } from "../tile/cache.ts";
import { type Connection, greet, newKey, openChannel, within } from "../transport/dial.ts";
import { offerPeer, stunOnly } from "../transport/peer.ts";
import { socketWire } from "../transport/wire.ts";

const GAME = "flash";
const OPEN_MS = 6000;
const PICTURE_MS = 15_000;

export type HopName = "http" | "allocation" | "direct" | "relay" | "websocket";

export interface Hop {
  name: HopName;
  /** A relay's URL. */
  url?: string;
  /** Set once the trial has ended. For a path it runs to the first picture. */
  ms?: number;
  failure?: { cause: string; obstacle?: Obstacle };
}

type Obstacle = "full" | "addressFull" | "login";

/** The refusals of a server that works. They say nothing of the network. */
const OBSTACLES = new Map<string, Obstacle>([
  ["no_seat", "full"],
  ["address_full", "addressFull"],
  ["login_required", "login"],
  ["login_ended", "login"],
  ["guests_full", "login"],
]);

export function isUntried(hop: Hop): boolean {
  return hop.failure?.obstacle !== undefined;
}

/** Calls `changed` with all hops so far, whenever one starts or ends. */
export async function tryHops(changed: (hops: Hop[]) => void): Promise<void> {
  const hops: Hop[] = [];
  const attempt = async <T>(hop: Hop, trial: () => Promise<T>): Promise<T | undefined> => {
    changed([...hops, hop]);
    const began = performance.now();
    const result = await trial().catch((error) => {
      const cause = error instanceof Error ? error.message : String(error);
      hop.failure = { cause, obstacle: error instanceof ApiError ? OBSTACLES.get(error.code) : undefined };
      return undefined;
    });
    hops.push({ ...hop, ms: Math.round(performance.now() - began) });
    changed([...hops]);
    return result;
  };
  const tryPath = async (hop: Hop, dial: () => Promise<Connection>) => {
    const quit = await attempt(hop, async () => playUntilPicture(await dial()));
    await quit?.();
  };

  const seat =
    (await attempt({ name: "http" }, reachServer)) && (await attempt({ name: "allocation" }, getSeat));
  if (!seat) return;
  await tryPath({ name: "direct" }, () => dialChannel());
  for (const url of seat.ice_servers?.flatMap((server) => server.urls) ?? []) {
    if (url.startsWith("turn")) await tryPath({ name: "relay", url }, () => dialChannel(url));
  }
  await tryPath({ name: "websocket" }, dialSocket);
}

async function reachServer(): Promise<true> {
  const response = await within(OPEN_MS, fetch(href("/livez"), { cache: "no-store" }));
  if (!response.ok) throw new Error(`status ${response.status}`);
  return true;
}

/** Leaves the seat waiting. The next trial takes it, since a player has only one. */
async function getSeat(): Promise<Seat> {
  const peer = await offerPeer().catch(() => undefined);
  peer?.wire.close();
  return requestSeat(GAME, peer?.offer);
}

async function dialChannel(relay?: string): Promise<Connection> {
  const peer = await offerPeer(relay ? "relay" : "all");
  try {
    const seat = await requestSeat(GAME, peer.offer);
    const servers = seat.ice_servers ?? [];
    const ice_servers = relay
      ? servers.filter(({ urls }) => urls.includes(relay)).map((server) => ({ ...server, urls: [relay] }))
      : stunOnly(servers);
    const wire = await within(OPEN_MS, openChannel(peer, { ...seat, ice_servers }));
    return { wire: await greet(wire, newKey()), ticket: seat.ticket };
  } catch (error) {
    peer.wire.close();
    throw error;
  }
}

async function dialSocket(): Promise<Connection> {
  const seat = await requestSeat(GAME, undefined);
  const wire = socketWire(seat.socket);
  await within(OPEN_MS, wire.opened).catch((error) => {
    wire.close();
    throw error;
  });
  return { wire, ticket: seat.ticket };
}

/** Uses the player's own session and decoder, so a picture here means that games show. Gives what quits the game. */
function playUntilPicture(connection: Connection): Promise<() => Promise<void>> {
  return new Promise((resolve, reject) => {
    let ended = () => {};
    const quit = () =>
      new Promise<void>((done) => {
        ended = done;
        session.quit();
      });
    const fail = (cause: string) => {
      clearTimeout(timer);
      session.close();
      reject(new Error(`connected, but ${cause}`));
    };
    const timer = setTimeout(() => fail("no picture came"), PICTURE_MS);
    const session: Session = new Session(async () => connection, openCache(GAME), {
      state(state, detail) {
        if (state === "quit" || state === "quitUnanswered") ended();
        else if (!["connecting", "playing", "quitting"].includes(state)) fail(detail.cause ?? state);
      },
      picture() {
        clearTimeout(timer);
        resolve(quit);
      },
      message() {},
    });
    session.start();
  });
}
