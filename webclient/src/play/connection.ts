// One connection to an agent, with what starts afresh on each: the picture's decoder and the inputs' numbers.

import type { Down, Input } from "../gen/play.ts";
import type { BlockCache } from "../tile/cache.ts";
import { Decoder, type Picture } from "../tile/decoder.ts";
import { type Meter, Transport, type TransportListener } from "../transport/transport.ts";
import type { Path, Wire } from "../transport/wire.ts";

const PROTOCOL_VERSION = 1;
const MAX_BAD_STREAMS = 3;

export interface ConnectionListener extends TransportListener {
  picture(picture: Picture): void;
  /** The pictures are in a format that this page does not know. */
  undecodable(error: unknown): void;
}

export class AgentConnection {
  readonly transport: Transport;
  private readonly decoder: Decoder;
  private inputsSent = 0;
  /** How many streams in a row have failed from their first frame. */
  private badStreams = 0;

  constructor(
    wire: Wire,
    private readonly cache: BlockCache,
    meter: Meter,
    private readonly listener: ConnectionListener,
  ) {
    this.decoder = new Decoder(cache);
    this.transport = new Transport(wire, meter, { ...listener, message: (down) => this.receive(down) });
  }

  get path(): Path {
    return this.transport.path;
  }

  greet(ticket: string, bytesPerSecond: number): void {
    this.transport.send({
      hello: {
        version: PROTOCOL_VERSION,
        ticket,
        cache_list: this.cache.list(),
        bytes_per_second: bytesPerSecond || undefined,
      },
    });
  }

  input(input: Input): void {
    this.transport.send({ input: { number: ++this.inputsSent, ...input } });
  }

  private receive(down: Down): void {
    if (down.frame) this.decode(down.frame.data ?? new Uint8Array(0));
    else this.listener.message(down);
  }

  private decode(data: Uint8Array): void {
    let picture: Picture | null;
    try {
      picture = this.decoder.decode(data);
    } catch (error) {
      console.warn("tilecast: restarting the picture:", error);
      if (++this.badStreams > MAX_BAD_STREAMS) this.listener.undecodable(error);
      else this.transport.send({ picture_reset: { cache_list: this.cache.list() } });
      return;
    }
    if (!picture) return;
    this.badStreams = 0;
    this.listener.picture(picture);
  }
}
