// A running game's charges: opens a sheet for each, and tells the agent what the player said.

import type { Account } from "../account/account.ts";
import { openAccount } from "../account/sheet.ts";
import { type Checkout, NoticeKind } from "../gen/play.ts";
import type { Session } from "../play/session.ts";
import type { Toast } from "../play/toast.ts";
import type { Dialog } from "../ui/dialog.ts";
import type { Scope } from "../ui/scope.ts";
import { getCheckout } from "./api.ts";
import { CheckoutSheet } from "./sheet.ts";
import { openRedeem } from "./wallet.ts";
import { billingWords } from "./words.ts";

const REMINDER_SECONDS = 8;

export interface CheckoutsHost {
  scope: Scope;
  session: Session;
  account: Account;
  toast: Toast;
  /** A sheet has opened or closed. */
  changed(): void;
  openMenu(): void;
  quit(): void;
  picture(): HTMLCanvasElement;
}

export class Checkouts {
  private sheet?: CheckoutSheet;
  private hasDeclined = false;
  private refusing = false;
  /** When the player was last told that a charge was refused for them. */
  private remindedAt = 0;

  constructor(
    private readonly parent: HTMLElement,
    private readonly host: CheckoutsHost,
  ) {
    host.scope.defer(() => this.close());
  }

  get dialog(): Dialog | undefined {
    return this.sheet?.dialog;
  }

  /** Each connection says anew whether there is a checkout. */
  close(): void {
    this.sheet?.close();
    this.sheet = undefined;
  }

  welcome(): void {
    if (this.refusing) this.refuse(true);
  }

  show(charge: Checkout): void {
    const old = this.sheet?.charge;
    if (old && old.number === charge.number) {
      this.sheet?.update(charge);
      return;
    }
    if (!old && !charge.number) return;
    this.close();
    if (old?.purchase) void this.explainRefusal(old.purchase);
    if (charge.number) this.open(charge);
    this.host.changed();
  }

  notice(kind: NoticeKind): void {
    const text = billingWords();
    if (kind === NoticeKind.NOTICE_KIND_PURCHASED) this.host.toast.show("payment", text.bought, 3);
    // A game may ask many times a second, and a button that is replaced so often cannot be pressed.
    if (
      kind !== NoticeKind.NOTICE_KIND_PAYMENT_REFUSED ||
      Date.now() - this.remindedAt < REMINDER_SECONDS * 1000
    )
      return;
    this.remindedAt = Date.now();
    const run = () => {
      this.host.toast.hide("payment");
      this.refuse(false);
    };
    this.host.toast.show("payment", text.refused, REMINDER_SECONDS, {
      name: "ask-again",
      label: text.askAgain,
      run,
    });
  }

  private open(charge: Checkout): void {
    const { number } = charge;
    const decline = () => {
      this.hasDeclined = true;
      this.host.session.send({ checkout_declined: { number } });
    };
    const refuseAll = () => {
      this.refuse(true);
      decline();
    };
    const signUp = () => openAccount(this.host.scope, this.host.account, "signup");
    this.sheet = new CheckoutSheet(this.parent, charge, {
      answered: () => this.host.session.send({ checkout_answered: { number } }),
      decline,
      refuseAll: this.hasDeclined ? refuseAll : undefined,
      quit: this.host.quit,
      signUp: (this.host.account.me?.signup ?? true) ? signUp : undefined,
      logIn: () => openAccount(this.host.scope, this.host.account),
      redeem: (done) => openRedeem(this.host.scope, done),
      openMenu: this.host.openMenu,
      picture: this.host.picture,
    });
  }

  private refuse(on: boolean): void {
    this.refusing = on;
    this.remindedAt = 0;
    this.host.session.send({ refuse_charges: { on } });
  }

  /** Says why a checkout closed, if the player did not close it. */
  private async explainRefusal(purchase: string): Promise<void> {
    const closed = await getCheckout(purchase).catch(() => undefined);
    const why = new Map(Object.entries(billingWords().refusals)).get(closed?.reason ?? "");
    if (why) this.host.toast.show("payment", [why, closed?.message].filter(Boolean).join(" "), 10);
  }
}
