export type Path = "direct" | "websocket";

/** An open transport for datagrams. */
export interface Wire {
  readonly path: Path;
  listen(onDatagram: (datagram: Uint8Array) => void, onClose: () => void): void;
  send(datagram: Uint8Array): void;
  close(): void;
}

/** A wire that is on its way to being open. */
export interface PendingWire extends Wire {
  readonly opened: Promise<void>;
}

export function socketWire(path: string): PendingWire {
  // Safari takes a relative or http URL only from 17.3.
  const url = new URL(path, location.href);
  const socket = new WebSocket(url.href.replace(/^http/, "ws"));
  return wrap("websocket", socket, () => socket.close());
}

export interface Peer {
  readonly offer: string | undefined;
  readonly wire: PendingWire;
  accept(answer: string): Promise<void>;
}

/** Makes an offer at once: the agent learns the browser's address from its first check. */
export async function offerPeer(): Promise<Peer> {
  const peer = new RTCPeerConnection();
  try {
    const channel = peer.createDataChannel("play", { negotiated: true, id: 0, ordered: false });
    // A channel stays "open" on a connection that has failed.
    peer.onconnectionstatechange = () => {
      if (peer.connectionState === "failed") channel.dispatchEvent(new Event("close"));
    };
    const offer = await peer.createOffer();
    await peer.setLocalDescription(offer);
    return {
      offer: offer.sdp,
      wire: wrap("direct", channel, () => peer.close()),
      accept: (sdp) => peer.setRemoteDescription({ type: "answer", sdp }),
    };
  } catch (error) {
    peer.close();
    throw error;
  }
}

function wrap(path: Path, transport: WebSocket | RTCDataChannel, close: () => void): PendingWire {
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
