import { href } from "../route.ts";

export type Path = "direct" | "relay" | "websocket";

/** An open transport for datagrams. */
export interface Wire {
  readonly path: Path;
  readonly trackSlot?: TrackSlot;
  listen(onDatagram: (datagram: Uint8Array) => void, onClose: () => void): void;
  send(datagram: Uint8Array): void;
  close(): void;
  /** Calls `take` if a better wire to the same connection opens. */
  onBetter?(take: (better: Wire) => void): void;
  /** Finds a fresh wire to the same connection. A WebSocket has no such thing, as there is no path below it. */
  renew?: (signal: AbortSignal) => Promise<Wire>;
}

/** Adds a track for sound to an open wire, once. */
export interface TrackSlot {
  offer(): Promise<string>;
  accept(answer: string): Promise<MediaStream>;
  /** How much has come on the track since the last call. */
  takeBytes(): Promise<number>;
}

/** A wire that is on its way to being open. */
export interface PendingWire extends Wire {
  readonly opened: Promise<void>;
}

export function socketWire(path: string): PendingWire {
  // Safari takes a relative or http URL only from 17.3.
  const url = new URL(href(path), location.href);
  const socket = new WebSocket(url.href.replace(/^http/, "ws"));
  return wrap("websocket", socket, () => socket.close());
}

export function wrap(path: Path, transport: WebSocket | RTCDataChannel, close: () => void): PendingWire {
  transport.binaryType = "arraybuffer";
  const opened = new Promise<void>((resolve, reject) => {
    transport.addEventListener("open", () => resolve());
    transport.addEventListener("close", () => reject(new Error(`the ${path} path closed`)));
  });
  // A wire may be closed before anyone has waited for it.
  opened.catch(() => {});
  return {
    path,
    opened,
    close,
    listen(onDatagram, onClose) {
      transport.onmessage = (event: MessageEvent) => onDatagram(new Uint8Array(event.data));
      transport.onclose = onClose;
    },
    send(datagram) {
      const open = transport.readyState === "open" || transport.readyState === WebSocket.OPEN;
      if (open) transport.send(datagram as Uint8Array<ArrayBuffer>);
    },
  };
}
