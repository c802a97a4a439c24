// What the first view does without. The page loads it by import(), so it is a script of its own.

export { openAccountSheet } from "./account/choices.ts";
export { showWall } from "./account/login.ts";
export { followProvider } from "./account/oidc.ts";
export { Checkouts } from "./billing/checkouts.ts";
export { openWallet } from "./billing/wallet.ts";
export { Remapper } from "./input/remap.ts";
export { openTurbo } from "./input/turbosheet.ts";
export { openDetails } from "./library/details.ts";
export { Rewinder } from "./play/rewinder.ts";
export { saveScreenshot } from "./play/screenshot.ts";
export { openSlots } from "./saves/slots.ts";
export { openStorage } from "./saves/storage.ts";
export { Hosting } from "./together/hosting.ts";
export { JoinScreen } from "./together/screen.ts";
