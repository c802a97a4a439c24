// The routes for a player's own wallet and purchases.

import { request } from "../api.ts";
import type { Checkout, PurchasePage, Redeemed, Wallet } from "../gen/api.ts";

const pathOf = (purchase: string) => `/api/v1/me/purchases/${encodeURIComponent(purchase)}`;

export function getCheckout(purchase: string): Promise<Checkout> {
  return request("GET", pathOf(purchase));
}

export function confirmPurchase(purchase: string): Promise<Checkout> {
  return request("POST", `${pathOf(purchase)}/confirm`);
}

export function listPurchases(page: number): Promise<PurchasePage> {
  return request("GET", `/api/v1/me/purchases?page=${page}`);
}

export function getWallet(): Promise<Wallet> {
  return request("GET", "/api/v1/me/wallet");
}

export function redeem(code: string): Promise<Redeemed> {
  return request("POST", "/api/v1/me/wallet/redeem", { code });
}
