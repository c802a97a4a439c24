// The sheet in which a player answers one charge. Every figure in it is the ledger's, never the node's.

import type { Checkout } from "../gen/api.ts";
import type { Checkout as Charge } from "../gen/play.ts";
import { PAD_EVENT, type PadEvent } from "../input/gamepad.ts";
import { Dialog } from "../ui/dialog.ts";
import { button, type Child, el } from "../ui/dom.ts";
import { explain, Outcome } from "../ui/form.ts";
import { guarded } from "../ui/guard.ts";
import { icon } from "../ui/icons.ts";
import { Scope } from "../ui/scope.ts";
import { refill } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { confirmPurchase, getCheckout } from "./api.ts";
import { yuan } from "./money.ts";
import { amountRow } from "./wallet.ts";
import { billingWords } from "./words.ts";

const POLL_MS = 1500;

export interface SheetListener {
  /** The ledger has closed the purchase. */
  answered(): void;
  decline(): void;
  /** Absent until the player has declined once. */
  refuseAll?(): void;
  quit(): void;
  /** Absent where sign-up is closed. */
  signUp?(): void;
  logIn(): void;
  redeem(done: () => void): void;
  openMenu(): void;
  /** The game's screen. */
  picture(): HTMLCanvasElement;
}

export class CheckoutSheet {
  readonly dialog: Dialog;
  private readonly scope = new Scope();
  private readonly body = el("div");
  private readonly outcome = new Outcome();
  private readonly buttons = el("div", { class: "buttons" });
  private readonly notNow: HTMLButtonElement;
  /** The way on beside Not now, such as Buy. */
  private primary?: HTMLButtonElement;
  private checkout?: Checkout;
  /** Why the purchase could not be read. */
  private failure?: string;
  /** Counts requests, so that an answer which was overtaken is not shown. */
  private requests = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private drawn = "";

  constructor(
    parent: HTMLElement,
    public charge: Charge,
    private readonly listener: SheetListener,
  ) {
    const text = billingWords();
    const { refuseAll } = listener;
    const answer = (attributes: Record<string, string>, send: () => void, label: string) => {
      const press = () => {
        send();
        this.outcome.say(text.declining);
      };
      return guarded(button(attributes, press, label));
    };
    this.notNow = answer({ class: "secondary", name: "decline" }, listener.decline, text.notNow);
    const waysOut =
      refuseAll &&
      el(
        "div",
        { class: "ways-out" },
        answer({ class: "inline", name: "refuse" }, refuseAll, text.refuseAll),
        guarded(button({ class: "inline", name: "quit" }, listener.quit, text.quit)),
      );
    const options = {
      class: "checkout",
      title: text.titles[charge.registration ? "registration" : "item"],
      corner: button({ class: "round", "aria-label": words().menu.open }, listener.openMenu, icon("menu")),
      onEscape: () => this.notNow.click(),
      ignoresDoubleTap: true,
    };
    const body = el("div", { class: "sheet-body" }, this.body, this.outcome.element);
    this.dialog = new Dialog(parent, options, body, this.buttons, waysOut);
    this.buttons.append(this.notNow);
    this.listen();
    this.update(charge);
  }

  update(charge: Charge): void {
    this.charge = charge;
    this.draw();
    void this.refresh();
  }

  close(): void {
    this.scope.close();
    clearTimeout(this.timer);
    this.dialog.close();
  }

  private listen(): void {
    // A player who has not seen the sheet goes on playing after a pause. Whatever misses the button guards it again.
    const guardAgain = () => this.primary?.getAttribute("aria-disabled") === "false" && guarded(this.primary);
    const touched = (event: Event) => this.primary?.contains(event.target as Node) || guardAgain();
    this.scope.on(window, "pointerdown", touched, true);
    const pressed = (event: PadEvent) => event.detail.down.some((name) => name !== "Pad0") && guardAgain();
    this.scope.on(window, PAD_EVENT, pressed, true);
    // They may be back from the payment page.
    this.scope.on(document, "visibilitychange", () => document.hidden || this.refresh());
  }

  private async refresh(): Promise<void> {
    const { purchase } = this.charge;
    if (!purchase || this.scope.closed) return;
    const request = ++this.requests;
    clearTimeout(this.timer);
    const [result] = await Promise.allSettled([getCheckout(purchase)]);
    if (request !== this.requests || this.scope.closed) return;
    this.failure = result.status === "rejected" ? explain(result.reason) : undefined;
    if (result.status === "fulfilled") this.checkout = result.value;
    this.draw();
    if (this.checkout && !isOpen(this.checkout)) this.listener.answered();
    else this.timer = setTimeout(() => void this.refresh(), POLL_MS);
  }

  /** A confirmation that got no answer may have worked, so the purchase is read again either way. */
  private buy(purchase: string): void {
    void this.outcome.of(() => confirmPurchase(purchase).finally(() => this.refresh()));
  }

  private draw(): void {
    const { charge, checkout, failure } = this;
    const drawn = JSON.stringify([charge, checkout, failure]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const text = billingWords();
    // A server that sells nothing keeps no words.
    const { title, text: description } = checkout?.title || checkout?.text ? checkout : charge;
    refill(
      this.body,
      el(
        "blockquote",
        { class: "message" },
        title && el("strong", {}, title),
        description || (!title && text.unnamed[charge.registration ? "registration" : "item"]),
      ),
      // A game that charges by SMS says what for only on its screen, which the sheet covers.
      !title && !description && copyOf(this.listener.picture()),
      ...(checkout ? figures(checkout) : []),
      this.status(),
    );
    this.notNow.textContent = !checkout || checkout.state === "pending" ? text.notNow : text.cancel;
    const action = checkout && this.action(checkout);
    if (action) action.dataset.for = action.textContent ?? "";
    if (this.buttons.children[1]?.getAttribute("data-for") === action?.dataset.for) return;
    if (this.buttons.contains(document.activeElement)) this.dialog.focus();
    this.primary = action instanceof HTMLButtonElement ? guarded(action) : undefined;
    this.buttons.children[1]?.remove();
    if (action) this.buttons.append(action);
  }

  private status(): Child {
    const text = billingWords();
    const { checkout } = this;
    const line = (news: string, failed = false) =>
      el("p", { class: failed ? "outcome failed" : "outcome", role: "status" }, news);
    if (this.failure) return line(this.failure, true);
    if (!checkout)
      return this.charge.unreachable ? line(text.unreachable, true) : el("div", { class: "spinner" });
    if (checkout.unavailable) return line(text.unavailable[checkout.unavailable]);
    if (checkout.state === "confirming") return line(text.confirming);
    if (checkout.state === "awaiting_payment") return line(text.awaitingPayment);
    if (checkout.state !== "pending") return line(text.states[checkout.state]);
    const byProvider = checkout.wallet.balance_fen < checkout.price_fen;
    const hints = [checkout.kind === "registration" && text.once, byProvider && text.byProvider];
    return el("p", { class: "hint" }, ...hints);
  }

  private action({ id, state, unavailable, payment_url, price_fen }: Checkout): HTMLElement | undefined {
    const text = billingWords();
    const primary = (name: string, run: () => void, label: string) =>
      button({ class: "primary", name }, run, label);
    // A link that the player taps is never blocked, as a window opened after a request is. Where it replaces this
    // page, as in WeChat, going back resumes the game at this checkout.
    if (state === "awaiting_payment" && /^https?:\/\//i.test(payment_url ?? "")) {
      const link = {
        class: "primary",
        href: payment_url ?? "",
        target: "_blank",
        rel: "noopener noreferrer",
      };
      return el("a", link, text.pay);
    }
    if (state !== "pending") return undefined;
    const { signUp, logIn, redeem } = this.listener;
    switch (unavailable) {
      case undefined:
        return primary("buy", () => this.buy(id), text.buy(yuan(price_fen)));
      case "guest":
        return signUp ? primary("signup", signUp, words().signUp) : primary("login", logIn, words().logIn);
      case "insufficient_funds":
      case "in_debt":
        return primary("redeem", () => redeem(() => void this.refresh()), text.redeem);
      default:
        return undefined;
    }
  }
}

function copyOf(picture: HTMLCanvasElement): Child {
  const { width, height } = picture;
  if (!width || !height) return undefined;
  const copy = el("canvas", { width, height, role: "img", "aria-label": billingWords().screen });
  copy.getContext("2d")?.drawImage(picture, 0, 0);
  return copy;
}

function isOpen({ state }: Checkout): boolean {
  return state === "pending" || state === "confirming" || state === "awaiting_payment";
}

function figures({ price_fen, wallet, unavailable }: Checkout): Child[] {
  const text = billingWords();
  const usesWallet =
    wallet.billing === "wallet" || (wallet.billing === "provider" && wallet.balance_fen !== 0);
  return [
    amountRow("price", text.price, price_fen),
    usesWallet && unavailable !== "guest" && amountRow("balance", text.balance, wallet.balance_fen),
  ];
}
