// Stands in for a game's checkouts, whose script is fetched only once the game runs.

import type { Checkouts, CheckoutsHost } from "../billing/checkouts.ts";
import type { Checkout, NoticeKind } from "../gen/play.ts";
import type { Dialog } from "../ui/dialog.ts";
import { el } from "../ui/dom.ts";
import { words } from "../words/words.ts";

export class Charges {
  readonly element = el("div");
  private checkouts?: Checkouts;
  private loading?: Promise<unknown>;
  /** Counts the ends of connections, whose checkouts are void. */
  private turn = 0;

  constructor(private readonly host: CheckoutsHost) {}

  get dialog(): Dialog | undefined {
    return this.checkouts?.dialog;
  }

  welcome(): void {
    this.close();
    void this.whenLoaded((checkouts) => checkouts?.welcome());
  }

  show(charge: Checkout): void {
    void this.whenLoaded((checkouts) => (checkouts ? checkouts.show(charge) : this.declineUnseen(charge)));
  }

  notice(kind: NoticeKind): void {
    void this.whenLoaded((checkouts) => checkouts?.notice(kind));
  }

  close(): void {
    this.turn++;
    this.checkouts?.close();
  }

  private async whenLoaded(use: (checkouts?: Checkouts) => void): Promise<void> {
    const { turn } = this;
    this.loading ??= import("../lazy.ts").then(
      ({ Checkouts }) => (this.checkouts = new Checkouts(this.element, this.host)),
      () => (this.loading = undefined),
    );
    await this.loading;
    if (turn === this.turn && !this.host.scope.closed) use(this.checkouts);
  }

  /** Without its script the page cannot ask, and the game must not stand still for ever. */
  private declineUnseen({ number }: Checkout): void {
    if (!number) return;
    this.host.session.send({ checkout_declined: { number } });
    const reload = { name: "reload", label: words().reload, run: () => location.reload() };
    this.host.toast.show("payment", words().notices.noCheckout, 15, reload);
  }
}
