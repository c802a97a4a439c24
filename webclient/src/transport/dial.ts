// Asks for a seat, and opens the ways to it side by side: see docs/network.md.

import type { Session } from "../gen/api.ts";
import { encodePiece } from "../gen/play.ts";
import type { Answer, Peer } from "./peer.ts";
import type { PendingWire, Wire } from "./wire.ts";

const EARLY_SOCKET = "/api/v1/sessions/socket";
/** Less than the idle timeout of any proxy that games can be played through. */
const EARLY_MS = 4000;
const OPEN_TIMEOUT_MS = 10_000;
const ECHO_TIMEOUT_MS = 3500;
/** More than SCTP puts in one packet, so a greeting makes the largest that a channel ever sends. */
const PADDING_BYTES = 1200;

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

/** The server answered and gave a seat, but nothing leads to it. */
export class NoPathError extends Error {}

/** What can be done before there is a seat. */
interface Start {
  at: number;
  socket: PendingWire;
  peer: Promise<Peer | undefined>;
}

export class Dialer {
  private prepared?: Start;
  /** The last WebSocket opened, and closed without a word, as some proxies have it. */
  private socketWasMute = false;

  constructor(private readonly network: Network) {}

  /** Begins on a dial() that is about to come. */
  prepare(): void {
    if (this.prepared) return;
    const start = this.start();
    this.prepared = start;
    setTimeout(() => {
      if (this.prepared !== start) return;
      this.prepared = undefined;
      discard(start);
    }, EARLY_MS);
  }

  /** Gives the first wire that works. */
  dial(game: string, reconnect = false, signal?: AbortSignal): Promise<Connection> {
    return this.search(game, newKey(), reconnect, signal);
  }

  private start(): Start {
    const peer = this.network.offerPeer().catch(() => undefined);
    return { at: Date.now(), socket: this.network.socketWire(EARLY_SOCKET), peer };
  }

  private async search(game: string, key: Uint8Array, reconnect: boolean, signal?: AbortSignal) {
    const start = this.prepared ?? this.start();
    this.prepared = undefined;
    const peer = await start.peer;
    const seat = await this.network.requestSeat(game, peer?.offer, reconnect, signal).catch((error) => {
      discard(start);
      throw error;
    });

    const sockets = [start.socket];
    const socket = this.openSocket(start, seat, sockets).then((wire) => greet(wire, key));
    const channel = (peer && seat.answer ? openChannel(peer, seat) : Promise.reject()).then((wire) => {
      // Asking for the same seat again brings fresh ways to it, and leaves the connection alone.
      wire.renew = async (signal) => (await this.search(game, key, true, signal)).wire;
      return greet(wire, key);
    });
    const proven = within(OPEN_TIMEOUT_MS, channel);
    proven.catch(() => peer?.wire.close());

    const opened = within(OPEN_TIMEOUT_MS, socket);
    const either = Promise.any([proven, opened]).catch(() => undefined);
    const wire = await (this.socketWasMute ? proven.catch(() => either) : either);
    this.socketWasMute = false;
    for (const other of sockets.splice(0)) if (other !== wire) other.close();
    if (!wire) throw new NoPathError("neither WebRTC nor a WebSocket opened");
    if (peer && wire !== peer.wire) {
      promiseBetter(wire, peer.wire, proven);
      this.watchForMuteness(wire);
    }
    return { wire, ticket: seat.ticket };
  }

  private watchForMuteness(socket: Wire): void {
    const listen = socket.listen.bind(socket);
    let heard = false;
    socket.listen = (onDatagram, onClose) =>
      listen(
        (datagram) => {
          heard = true;
          onDatagram(datagram);
        },
        () => {
          this.socketWasMute = !heard;
          onClose();
        },
      );
  }

  /** `sockets` holds those to close, and is empty once the race is over. */
  private async openSocket({ socket, at }: Start, seat: Session, sockets: Wire[]): Promise<Wire> {
    const opened = await socket.opened.then(
      () => true,
      () => false,
    );
    if (opened && Date.now() - at < EARLY_MS) {
      socket.send(new TextEncoder().encode(seat.socket));
      return socket;
    }
    if (sockets.length === 0) throw new Error("the channel has won");
    const late = this.network.socketWire(seat.socket);
    sockets.push(late);
    await late.opened;
    return late;
  }
}

function discard({ socket, peer }: Start): void {
  socket.close();
  void peer.then((made) => made?.wire.close());
}

/** Until somebody has taken the channel, it closes with the socket. */
function promiseBetter(socket: Wire, channel: Wire, proven: Promise<Wire>): void {
  const close = socket.close.bind(socket);
  let taken = false;
  socket.close = () => {
    close();
    if (!taken) channel.close();
  };
  socket.onBetter = (take) =>
    proven.then(
      () => {
        taken = true;
        take(channel);
      },
      () => {},
    );
}

/** Tells the agent which wires belong to one connection. */
export function newKey(): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(16));
}

/** A channel that opens may still bring no picture, as a handshake's packets are small. So it must echo a full one. */
export async function greet(wire: Wire, key: Uint8Array): Promise<Wire> {
  const padding = wire.path === "websocket" ? undefined : new Uint8Array(PADDING_BYTES);
  const echo = padding && new Promise((resolve, reject) => wire.listen(resolve, reject));
  wire.send(encodePiece({ greeting: { key, padding } }));
  if (echo) await within(ECHO_TIMEOUT_MS, echo, "small packets get through, but large ones are lost");
  return wire;
}

export async function openChannel(peer: Peer, seat: Answer): Promise<Wire> {
  await peer.accept(seat);
  await peer.wire.opened;
  return peer.wire;
}

export function within<T>(ms: number, promise: Promise<T>, cause = `nothing opened in ${ms} ms`): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(cause)), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
