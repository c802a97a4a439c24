// Who is playing, and what the server keeps for them.

import { ApiError, renewLogin, request, watchRenewal } from "../api.ts";
import type { Me } from "../gen/api.ts";
import { changeSetting, setting } from "../settings.ts";
import { Preferences } from "./preferences.ts";

export type LoginMode = "login" | "signup";

export class Account {
  /** Absent until the server has answered. */
  me?: Me;
  /** A login that came in the address is under way, and nothing may start as whoever was here before. */
  arriving = false;
  /** Why that login failed or needs their word, until the player has chosen how to go on. */
  refusal?: { error: unknown; retry(): void };
  /** The player chose to leave, and must not be logged in again unasked. */
  hasLeft = false;
  readonly preferences = new Preferences();
  /** Counts logins and logouts, so that an answer from before one is not believed. */
  private turn = 0;

  /** `changed` is called when somebody else is now playing, or nobody may until they log in. */
  constructor(private readonly changed: () => void) {}

  get mustLogIn(): boolean {
    if (this.refusal) return true;
    return this.me !== undefined && (this.me.login_ended || (!this.me.guests && !this.me.name));
  }

  /** Whether a company's page or provider logs players in. */
  get hasCompanyLogin(): boolean {
    return Boolean(this.me?.login_url || this.me?.oidc);
  }

  /** A failure leaves things as they were: whatever needs the server will say that it is away. */
  async load(): Promise<void> {
    await Promise.allSettled([this.identify(), this.preferences.load()]);
  }

  async identify(): Promise<void> {
    const { turn } = this;
    const wasRenewed = watchRenewal();
    const me = await request<Me>("GET", "/api/v1/me");
    if (me.login_ended && (await wasRenewed())) return this.identify();
    if (turn !== this.turn) return;
    const couldPlay = !this.mustLogIn;
    // With the cookie gone, any request that stores something has made a new guest.
    me.login_ended ||= !me.name && setting("loggedIn");
    if (!me.login_ended) changeSetting("loggedIn", Boolean(me.name));
    this.me = me;
    if (couldPlay && this.mustLogIn) this.changed();
  }

  /** Somebody who has never stored anything has no account, and the routes for saves would refuse them. */
  get isStranger(): boolean {
    return this.me?.role === "stranger";
  }

  /** Another tab may have logged in or begun as a guest meanwhile, and must not lose its cookie. */
  async goOnAsGuest(): Promise<void> {
    if ((await request<Me>("GET", "/api/v1/me")).login_ended) await request("POST", "/api/v1/logout");
    await this.becomeAnonymous();
  }

  async enter(mode: LoginMode, name: string, password: string): Promise<void> {
    const path = `/api/v1/${mode}`;
    const body = { name, password };
    await this.become(
      await (mode === "signup" ? renewLogin<Me>(path, body) : request<Me>("POST", path, body)),
    );
  }

  /** Logs in by way of the company. `logIn` is told whether the player has agreed to leave their present login. */
  async arrive(logIn: (agreed: boolean) => Promise<void>, agreed = false): Promise<void> {
    this.arriving = true;
    this.refusal = undefined;
    try {
      await logIn(agreed);
      this.me = undefined;
    } catch (error) {
      const isQuestion = error instanceof ApiError && error.code === "confirm_login";
      this.refusal = { error, retry: () => void this.arrive(logIn, agreed || isQuestion) };
    }
    this.turn++;
    this.preferences.forget();
    await this.load();
    this.arriving = false;
    this.changed();
  }

  /** After a refusal, goes on as whoever was here before. */
  stay(): void {
    this.refusal = undefined;
    this.changed();
  }

  async logOut(): Promise<void> {
    await request("POST", "/api/v1/logout");
    await this.becomeAnonymous();
  }

  async changePassword(password: string, replacement: string): Promise<void> {
    await renewLogin("/api/v1/me/password", { password, new_password: replacement });
  }

  async erase(password: string): Promise<void> {
    await request("POST", "/api/v1/me/delete", { password });
    await this.becomeAnonymous();
  }

  private becomeAnonymous(): Promise<void> {
    this.hasLeft = true;
    return this.become(this.me && { ...this.me, role: "stranger", name: undefined, login_ended: false });
  }

  private async become(me: Me | undefined): Promise<void> {
    this.turn++;
    this.me = me;
    this.refusal = undefined;
    changeSetting("loggedIn", Boolean(me?.name));
    this.preferences.forget();
    await this.load();
    this.changed();
  }
}
