// The host's side of playing together: news of who comes and goes, and the sheet that invites.

import { ApiError } from "../api.ts";
import type { Invite, NewInvite } from "../gen/api.ts";
import { type Participant, type Party, Role } from "../gen/play.ts";
import type { Session } from "../play/session.ts";
import type { Toast } from "../play/toast.ts";
import { confirm } from "../ui/confirm.ts";
import { DOUBLE_TAP_MS } from "../ui/dialog.ts";
import { button, type Child, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet, refill } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { createInvite, endInvite, listInvites, removeJoiner } from "./api.ts";
import { showLink } from "./link.ts";
import { HOST, listPeople, nameOf } from "./people.ts";
import { togetherWords } from "./words.ts";

const ROLES = ["viewer", "player"] as const;

export class Hosting {
  private party: Party = {};
  private role: Invite["role"] = "viewer";
  /** Unset until the server has said. */
  private invites?: Invite[];
  /** The server tells a link only once, so those made before a reload can be ended but not shown. */
  private readonly links = new Map<string, NewInvite>();
  private readonly people = el("div");
  private readonly invite = el("div", { class: "invite" });
  private readonly outcome = new Outcome();
  /** End invite then takes the place of the button that was tapped. */
  private madeAt = -Infinity;
  private changes = Promise.resolve();

  /** The sheet opens in `scope`. */
  constructor(
    private readonly scope: Scope,
    private readonly session: Session,
    private readonly toast: Toast,
  ) {}

  /** Without a party the connection has ended, and nobody is known to be there. */
  follow(party?: Party): void {
    const text = togetherWords();
    const [before, now] = [this.party.participants ?? [], party?.participants ?? []];
    const notIn = (others: Participant[]) => (who: Participant) =>
      who.number !== HOST && !others.some(({ number }) => number === who.number);
    const [came, went] = [now.find(notIn(before)), party && before.find(notIn(now))];
    if (went) this.toast.show("party", text.left(nameOf(went)), 4);
    if (came) this.toast.show("party", text.joined(nameOf(came)), 4);

    const player = now[0]?.pad ? undefined : now.find(({ pad }) => pad === 1);
    const takeBack = { name: "take-back", label: text.takeBack, run: () => this.handOver(HOST) };
    if (player) this.toast.show("pad", text.isPlaying(nameOf(player)), undefined, takeBack);
    else this.toast.hide("pad");
    this.party = party ?? {};
    this.drawPeople();
  }

  open(): void {
    this.invites = undefined;
    this.drawInvite();
    openSheet(this.scope, "together", words().menu.invite, this.people, this.invite, this.outcome.element);
    this.change(async () => {});
  }

  /** Changes run in turn. Whether or not one works, the server then says which invites there are. */
  private change(work: () => Promise<unknown>): void {
    const task = async () => {
      try {
        await work();
      } finally {
        this.invites ??= [];
        await listInvites()
          .then(({ invites }) => (this.invites = invites))
          .finally(() => this.drawInvite());
      }
    };
    this.changes = this.changes.then(() => this.outcome.of(task));
  }

  private handOver(participant?: number): void {
    this.session.send({ hand_over: { participant } });
  }

  private drawPeople(): void {
    const alone = (this.party.participants?.length ?? 0) < 2;
    refill(this.people, !alone && listPeople(this.party, (who) => this.actionsFor(who)));
  }

  private actionsFor(who: Participant): Child[] {
    const text = togetherWords();
    const pill = (name: string, label: string, run: () => void) =>
      button({ class: "pill", name }, run, label);
    const give = () => this.handOver(who.number);
    if (who.number === HOST) return [who.pad !== 1 && pill("take-back", text.takeBack, give)];
    const removed = () => this.outcome.say(text.removed(nameOf(who)));
    const remove = () => this.change(() => removeJoiner(who.player ?? "").then(removed));
    return [
      who.role === Role.ROLE_PLAYER && who.pad !== 1 && pill("hand-over", text.handOver, give),
      pill("remove", text.remove, () => confirm(this.scope, text.askRemove(nameOf(who)), remove)),
    ];
  }

  private drawInvite(): void {
    const text = togetherWords();
    if (!this.invites) {
      refill(this.invite, el("div", { class: "spinner" }));
      return;
    }
    const { role } = this;
    const live = this.invites.filter((invite) => invite.role === role);
    const open = live.filter(({ closed }) => !closed);
    const link = open.map(({ id }) => this.links.get(id)).find(Boolean);
    const earlier = open.length > 0 ? text.earlier : text.closed;
    const make = () => this.outcome.busy || this.change(() => this.make(role));
    const end = () => this.change(() => Promise.all(live.map(({ id }) => endInvite(id).catch(unlessEnded))));
    const askToEnd = () => {
      if (performance.now() - this.madeAt > DOUBLE_TAP_MS) confirm(this.scope, text.askEnd, end);
    };
    refill(
      this.invite,
      el("div", { class: "segments" }, ...ROLES.map((choice) => this.tab(choice))),
      el("p", { class: "hint" }, text.offers[role], " ", live.length > 0 && !link ? earlier : text.lasts),
      link && showLink(link, this.outcome),
      el(
        "div",
        { class: "buttons" },
        !link && button({ class: "primary", name: "make" }, make, text.make),
        live.length > 0 && button({ class: "secondary", name: "end" }, askToEnd, text.end),
      ),
    );
  }

  private async make(role: Invite["role"]): Promise<void> {
    const made = await createInvite(role);
    this.links.set(made.id, made);
    this.invites?.push(made);
    this.madeAt = performance.now();
    this.drawInvite();
    this.invite.querySelector(".link")?.scrollIntoView({ block: "nearest" });
  }

  private tab(role: Invite["role"]): HTMLElement {
    const choose = () => {
      this.role = role;
      this.outcome.say("");
      this.drawInvite();
      this.invite.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
    };
    return button(
      { value: role, "aria-pressed": `${role === this.role}` },
      choose,
      togetherWords().roles[role],
    );
  }
}

function unlessEnded(error: unknown): void {
  if (!(error instanceof ApiError && error.code === "unknown_invite")) throw error;
}
