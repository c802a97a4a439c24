// Who is playing, and what the server keeps for them.

import { request, send } from "../api.ts";
import { Preferences } from "./preferences.ts";

export interface Me {
  role: "stranger" | "guest" | "player" | "operator";
  name?: string;
  /** Whether one may play without an account. */
  guests: boolean;
  /** Whether anybody may make an account. */
  signup: boolean;
}

export type Door = "login" | "signup";

export class Account {
  /** Absent until the server has answered. */
  me?: Me;
  readonly preferences = new Preferences();

  /** `changed` is called when somebody else is now playing. */
  constructor(private readonly changed: () => void) {}

  get mustLogIn(): boolean {
    return this.me !== undefined && !this.me.guests && !this.me.name;
  }

  /** A failure leaves things as they were: whatever needs the server will say that it is away. */
  async load(): Promise<void> {
    const identify = async () => {
      this.me = await request<Me>("/api/v1/me");
    };
    await Promise.allSettled([identify(), this.preferences.load()]);
  }

  async enter(door: Door, name: string, password: string): Promise<void> {
    await this.become(await send<Me>("POST", `/api/v1/${door}`, { name, password }));
  }

  async logOut(): Promise<void> {
    await send("POST", "/api/v1/logout");
    await this.becomeStranger();
  }

  async changePassword(password: string, replacement: string): Promise<void> {
    await send("POST", "/api/v1/me/password", { password, new_password: replacement });
  }

  async erase(password: string): Promise<void> {
    await send("POST", "/api/v1/me/delete", { password });
    await this.becomeStranger();
  }

  private becomeStranger(): Promise<void> {
    return this.become(this.me && { ...this.me, role: "stranger", name: undefined });
  }

  private async become(me: Me | undefined): Promise<void> {
    this.me = me;
    this.preferences.forget();
    await this.load();
    this.changed();
  }
}
