// The data channel, direct or through a TURN relay: see docs/network.md.

import { sendCandidate } from "../api.ts";
import type { ICEServer, Session } from "../gen/api.ts";
import { type PendingWire, type TrackSlot, wrap } from "./wire.ts";

const PATH_CHECK_MS = 2000;

/** What a peer needs of a Session. */
export type Answer = Pick<Session, "answer" | "candidates"> & { ice_servers?: ICEServer[] };

export interface Peer {
  readonly offer: string | undefined;
  readonly wire: PendingWire;
  accept(seat: Answer): Promise<void>;
}

/** Makes an offer at once: the agent learns the browser's address from its first check. */
export async function offerPeer(iceTransportPolicy: RTCIceTransportPolicy = "all"): Promise<Peer> {
  // A track that is added later must not look for addresses of its own.
  const policies: RTCConfiguration = { iceTransportPolicy, bundlePolicy: "max-bundle" };
  const peer = new RTCPeerConnection(policies);
  try {
    const wire = channelWire(peer);
    const offer = await peer.createOffer();
    const answered = () => ["connected", "completed"].includes(peer.iceConnectionState);
    // The browser looks for addresses only once it is given its own offer. By then the
    // seat has named the relays, so one request serves the direct path and the relayed one.
    const accept = async ({ answer, candidates, ice_servers = [] }: Answer) => {
      useServers(withStun(ice_servers), (iceServers) => peer.setConfiguration({ ...policies, iceServers }));
      peer.onicecandidate = ({ candidate }) => {
        const text = candidate?.candidate;
        if (text && candidates && !answered() && agentNeeds(text)) sendCandidate(candidates, text);
      };
      await peer.setLocalDescription(offer);
      await peer.setRemoteDescription({ type: "answer", sdp: answer });
    };
    return { offer: offer.sdp, wire, accept };
  } catch (error) {
    peer.close();
    throw error;
  }
}

/**
 * Some builds of WebKit throw on any URL with a query. Most queries only name the default, and are left out.
 * If the browser still throws, it gets fewer URLs: first all but those with a query, then STUN alone.
 */
export function useServers(servers: ICEServer[], use: (servers: ICEServer[]) => void): void {
  const withURLs = (change: (urls: string[]) => string[]) =>
    servers.map((server) => ({ ...server, urls: change(server.urls.map(withoutDefault)) }));
  for (const pattern of [/^/, /^[^?]*$/, /^stun:[^?]*$/]) {
    try {
      use(withURLs((urls) => urls.filter((url) => pattern.test(url))).filter(({ urls }) => urls.length > 0));
      return;
    } catch (error) {
      console.warn("tilecast: going on with fewer relays:", error);
    }
  }
}

function withoutDefault(url: string): string {
  return url.replace(/^(turn:[^?]+)\?transport=udp$|^(turns:[^?]+)\?transport=tcp$/, "$1$2");
}

/** The same servers, only for learning one's outside address. */
export function stunOnly(servers: ICEServer[]): ICEServer[] {
  const urls = servers.flatMap((server) =>
    server.urls.flatMap((url) => /^(?:stun|turn):([^?]+)(?:\?transport=udp)?$/.exec(url)?.[1] ?? []),
  );
  return urls.length > 0 ? [{ urls: [`stun:${urls[0]}`] }] : [];
}

function withStun(servers: ICEServer[]): ICEServer[] {
  const hasStun = servers.some(({ urls }) => urls.some((url) => url.startsWith("stun:")));
  return hasStun ? servers : [...stunOnly(servers), ...servers];
}

/** An agent opens its NAT to outside addresses, and knows a relayed player by their relay's. */
export function agentNeeds(candidate: string): boolean {
  const [, , protocol = "", , address = "", , , kind] = candidate.split(" ");
  const local = /\.local$|^(10|127|192\.168|172\.(1[6-9]|2\d|3[01]))\./.test(address);
  return protocol.toLowerCase() === "udp" && (kind === "relay" || !local);
}

function channelWire(peer: RTCPeerConnection): PendingWire {
  const channel = peer.createDataChannel("play", { negotiated: true, id: 0, ordered: false });
  // A channel stays "open" on a connection that has failed.
  peer.onconnectionstatechange = () => {
    if (peer.connectionState === "failed") channel.dispatchEvent(new Event("close"));
  };
  // The browser moves to a better pair of addresses when it finds one, and tells nobody.
  const timer = setInterval(() => void checkPath(), PATH_CHECK_MS);
  const plain = wrap("direct", channel, () => {
    clearInterval(timer);
    peer.close();
  });
  async function checkPath(): Promise<void> {
    const stats = await peer.getStats().catch(() => undefined);
    if (stats) wire.path = isRelayed(stats) ? "relay" : "direct";
  }
  const wire = { ...plain, trackSlot: trackSlot(peer), opened: plain.opened.then(checkPath) };
  wire.opened.catch(() => {});
  return wire;
}

function trackSlot(peer: RTCPeerConnection): TrackSlot {
  let counted = 0;
  return {
    async offer() {
      peer.addTransceiver("audio", { direction: "recvonly" });
      const offer = await peer.createOffer();
      await peer.setLocalDescription(offer);
      return offer.sdp ?? "";
    },
    async accept(sdp) {
      if (!sdp) throw new Error("the agent refused the track");
      await peer.setRemoteDescription({ type: "answer", sdp });
      return new MediaStream(peer.getReceivers().map(({ track }) => track));
    },
    async takeBytes() {
      const before = counted;
      const stats = await peer
        .getReceivers()[0]
        ?.getStats()
        .catch(() => undefined);
      stats?.forEach(({ type, bytesReceived }) => {
        if (type === "inbound-rtp") counted = bytesReceived;
      });
      return counted - before;
    },
  };
}

/** The fields that are read here, from several kinds of statistics. */
export interface Statistic {
  id: string;
  selectedCandidatePairId?: string;
  /** Firefox marks the pair itself. */
  selected?: boolean;
  localCandidateId?: string;
  remoteCandidateId?: string;
  candidateType?: string;
  relayProtocol?: string;
}

export function isRelayed(report: { forEach(each: (statistic: Statistic) => void): void }): boolean {
  const all: Statistic[] = [];
  report.forEach((statistic) => void all.push(statistic));
  const selectedId = all.find((each) => each.selectedCandidatePairId)?.selectedCandidatePairId;
  const pair = all.find((each) => each.id === selectedId || each.selected);
  const ends = all.filter(({ id }) => id === pair?.localCandidateId || id === pair?.remoteCandidateId);
  // Seen from inside the relay's own network, a relay candidate turns into a "prflx" one.
  return ends.some((end) => end.candidateType === "relay" || end.relayProtocol !== undefined);
}
