// Stands in for the host's side of playing together, whose script is fetched only once it is needed.

import type { Party } from "../gen/play.ts";
import type { Hosting } from "../together/hosting.ts";
import { lazily } from "../ui/lazily.ts";
import type { Scope } from "../ui/scope.ts";
import type { Session } from "./session.ts";
import type { Toast } from "./toast.ts";

export class HostsParty {
  private party?: Party;
  private hosting?: Hosting;

  /** The sheet opens in `scope`. */
  constructor(
    private readonly scope: Scope,
    private readonly session: Session,
    private readonly toast: Toast,
  ) {}

  /** False while the host has handed over their only pad. */
  get hasPad(): boolean {
    return !this.party || Boolean(this.party.participants?.[0].pad);
  }

  /** With none, the connection has ended. */
  follow(party?: Party): void {
    this.party = party;
    if (this.hosting) this.hosting.follow(party);
    else if (party) import("../lazy.ts").then((lazy) => this.load(lazy), console.warn);
  }

  open(): void {
    lazily(this.scope, (lazy) => this.load(lazy).open());
  }

  private load(lazy: typeof import("../lazy.ts")): Hosting {
    this.hosting ??= new lazy.Hosting(this.scope, this.session, this.toast);
    this.hosting.follow(this.party);
    return this.hosting;
  }
}
