// Asks for a seat and opens the best wire to it.

import type { Session } from "../gen/api.ts";
import type { Answer, Peer } from "./peer.ts";
import type { PendingWire, Wire } from "./wire.ts";

const HEAD_START_MS = 1500;
// For a handshake with an agent that has answered, on a slow link.
const HANDSHAKE_MS = 3500;
const OPEN_TIMEOUT_MS = 10_000;
const SKIP_WEBRTC_MS = 5 * 60_000;

export interface Network {
  requestSeat(
    game: string,
    offer: string | undefined,
    reconnect: boolean,
    signal?: AbortSignal,
  ): Promise<Session>;
  offerPeer(): Promise<Peer>;
  socketWire(path: string): PendingWire;
}

export interface Connection {
  wire: Wire;
  ticket: string;
}

export class Dialer {
  private skipWebrtcUntil = 0;

  constructor(private readonly network: Network) {}

  async dial(game: string, reconnect = false, signal?: AbortSignal): Promise<Connection> {
    const skipWebrtc = Date.now() < this.skipWebrtcUntil;
    const peer = skipWebrtc ? undefined : await this.network.offerPeer().catch(() => undefined);
    const wires = peer ? [peer.wire] : [];
    let winner: Wire | undefined;
    try {
      const seat = await this.network.requestSeat(game, peer?.offer, reconnect, signal);
      const channel = peer && seat.answer ? openChannel(peer, seat) : Promise.reject();
      const headStart = within(HEAD_START_MS, channel).catch((error) =>
        peer?.answered() ? within(HANDSHAKE_MS, channel) : Promise.reject(error),
      );
      winner = await headStart.catch(() => {
        const socket = this.network.socketWire(seat.socket);
        wires.push(socket);
        return within(OPEN_TIMEOUT_MS, Promise.any([channel, socket.opened.then(() => socket)]));
      });
      if (peer && winner !== peer.wire) this.skipWebrtcUntil = Date.now() + SKIP_WEBRTC_MS;
      return { wire: winner, ticket: seat.ticket };
    } finally {
      for (const wire of wires) if (wire !== winner) wire.close();
    }
  }
}

export async function openChannel(peer: Peer, seat: Answer): Promise<Wire> {
  await peer.accept(seat);
  await peer.wire.opened;
  return peer.wire;
}

export function within<T>(ms: number, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`nothing opened in ${ms} ms`)), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
