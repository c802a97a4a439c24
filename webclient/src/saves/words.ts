// The text that only the lazily loaded sheets of saves show.

import { words } from "../words/words.ts";

const en = {
  empty: "Empty",
  save: "Save",
  load: "Load",
  emptied: (number: number) => `Slot ${number} is empty now.`,
  failed: "Your saves could not be shown.",
  none: "This game has saved no files yet. You can import an export, a zip of a phone’s mythroad folder, or a console game’s .sav or .srm.",
  origins: { played: "Saved by the game", imported: "Imported", restored: "Restored" },
  busy: "That was not done, because another request is still under way.",
  export: "Export",
  exported:
    "The export is with your browser’s downloads. It holds the save files, not the autosave or slots.",
  notExported: "The export failed. ",
  nothingToExport: "The game has saved nothing that can be exported yet.",
  import: "Import",
  imported: (count: number) => `Imported ${count} ${count === 1 ? "file" : "files"}.`,
  delete: "Delete",
  deleted: "This game’s save files, autosave and slots are deleted.",
  kept: "Kept to bring back",
  showAll: (count: number) => `Show all ${count}`,
  howToMakeRoom:
    "Empty slots, or delete the saves of games that you no longer play. A save that is waiting is then stored by itself.",
  ask: {
    delete: {
      title: "Delete all your progress?",
      text: "This game’s save files, your autosave (where you left off) and all its slots go. An export holds only the save files.",
      action: "Delete",
    },
    restore: {
      title: "Restore these save files?",
      text: "They replace the save files in use, and your autosave (where you left off) goes. Slots stay.",
      action: "Restore",
    },
    import: {
      title: "Import this file?",
      text: "It replaces the save files in use, and your autosave (where you left off) goes. Slots stay.",
      action: "Import",
    },
    firstImport: "The game will start from it. Nothing is replaced.",
    load: (slot: number) => ({
      title: `Load slot ${slot}?`,
      text: "It replaces the game as it is now, and its save files.",
      action: "Load",
    }),
    save: (slot: number) => ({
      title: `Replace slot ${slot}?`,
      text: "The game as it is now takes the place of what the slot holds.",
      action: "Replace",
    }),
    empty: (slot: number) => ({
      title: `Empty slot ${slot}?`,
      text: "What the slot holds goes. The game itself stays as it is.",
      action: "Empty the slot",
    }),
  },
};

const zh: typeof en = {
  empty: "空",
  save: "保存",
  load: "读取",
  emptied: (number) => `已清空存档位 ${number}。`,
  failed: "存档列表加载失败。",
  none: "这个游戏还没有存档文件。可以导入之前导出的存档、手机 mythroad 文件夹的 zip 压缩包，或游戏机的 .sav、.srm 文件。",
  origins: { played: "游戏保存", imported: "导入", restored: "恢复" },
  busy: "上一个操作还没完成，这次操作没有执行。",
  export: "导出",
  exported: "已交给浏览器下载。其中只有存档文件，不含自动存档和存档位。",
  notExported: "导出失败。",
  nothingToExport: "这个游戏还没有可以导出的存档。",
  import: "导入",
  imported: (count) => `已导入 ${count} 个文件。`,
  delete: "删除",
  deleted: "已删除这个游戏的存档文件、自动存档和存档位。",
  kept: "可找回的进度",
  showAll: (count) => `显示全部 ${count} 份`,
  howToMakeRoom: "可以清空存档位，或删除不再玩的游戏的存档。等待中的存档随后会自动存入。",
  ask: {
    delete: {
      title: "删除全部进度？",
      text: "这个游戏的存档文件、自动存档（上次离开的位置）和所有存档位都会删除。导出的文件里只有存档文件。",
      action: "删除",
    },
    restore: {
      title: "恢复这份存档文件？",
      text: "它会替换正在使用的存档文件，并清除自动存档（上次离开的位置）。存档位不变。",
      action: "恢复",
    },
    import: {
      title: "导入这个文件？",
      text: "它会替换正在使用的存档文件，并清除自动存档（上次离开的位置）。存档位不变。",
      action: "导入",
    },
    firstImport: "游戏会从这份存档启动，不会替换任何内容。",
    load: (slot) => ({
      title: `读取存档位 ${slot}？`,
      text: "它会替换当前的游戏进度和存档文件。",
      action: "读取",
    }),
    save: (slot) => ({
      title: `覆盖存档位 ${slot}？`,
      text: "当前的游戏进度会替换这个存档位里的内容。",
      action: "覆盖",
    }),
    empty: (slot) => ({
      title: `清空存档位 ${slot}？`,
      text: "这个存档位里的内容会被删除，当前游戏不受影响。",
      action: "清空",
    }),
  },
};

/** With those that the first view has too. */
export function savesWords() {
  const shared = words().saves;
  const own = words().tag === "en" ? en : zh;
  return { ...shared, ...own, ask: { ...shared.ask, ...own.ask } };
}
