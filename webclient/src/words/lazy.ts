// The text that only the forms and sheets of lazy.ts show, apart from billing's.

import { words } from "./words.ts";

const en = {
  rewind: {
    now: "Now",
    ago: (seconds: number) => `${seconds} s ago`,
    none: "There is nothing to go back to yet. A rewind never goes past a purchase.",
    earlier: "Earlier",
    later: "Later",
    goOn: "Play from here",
  },
  remap: {
    hint: "Choose one of the game’s keys, then press the key or gamepad button that you want for it. This game alone changes.",
    help: "Esc opens the menu, and so do a gamepad’s Back and Start together. There, A chooses and B goes back.",
    press: "Press a key or button…",
    reset: "Back to the usual keys",
  },
  account: {
    presentPassword: "Present password",
    newPassword: "New password",
    eraseWarning:
      "Your account will be deleted, with all your save files, autosaves, slots and kept versions. This cannot be undone.",
    eraseForGood: "Delete for good",
  },
};

const zh: typeof en = {
  rewind: {
    now: "现在",
    ago: (seconds) => `${seconds} 秒前`,
    none: "暂时没有可以倒回的画面。倒回不会越过已付款的购买。",
    earlier: "更早",
    later: "更晚",
    goOn: "从这里继续",
  },
  remap: {
    hint: "先选一个游戏按键，再按下想用的键盘键或手柄键。只对这个游戏生效。",
    help: "按 Esc，或同时按手柄的 Back 和 Start，可打开菜单。菜单里 A 键确定，B 键返回。",
    press: "请按键…",
    reset: "恢复默认按键",
  },
  account: {
    presentPassword: "当前密码",
    newPassword: "新密码",
    eraseWarning: "账号及全部存档文件、自动存档、存档位和可找回的进度都会被删除，且无法恢复。",
    eraseForGood: "永久删除",
  },
};

export function lazyWords(): typeof en {
  return words().tag === "en" ? en : zh;
}
