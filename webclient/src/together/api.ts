// The routes by which a host invites, and others join.

import { request } from "../api.ts";
import type { Invite, Invites, NewInvite, Session } from "../gen/api.ts";

const INVITES = "/api/v1/me/session/invites";

export function createInvite(role: Invite["role"]): Promise<NewInvite> {
  return request("POST", INVITES, { role });
}

export function listInvites(): Promise<Invites> {
  return request("GET", INVITES);
}

export function endInvite(id: string): Promise<void> {
  return request("DELETE", `${INVITES}/${encodeURIComponent(id)}`);
}

export function removeJoiner(player: string): Promise<void> {
  return request("DELETE", `/api/v1/me/session/joiners/${encodeURIComponent(player)}`);
}

export function join(code: string, offer: string | undefined, signal?: AbortSignal): Promise<Session> {
  return request("POST", "/api/v1/joins", { code, offer }, { signal });
}
