// The text of playing together, for the host and for those who join.

import type { State } from "../play/states.ts";
import { explanations } from "../ui/form.ts";
import type { Wording } from "../ui/panel.ts";
import { words } from "../words/words.ts";

const en = {
  roles: { viewer: "To watch", player: "To play" },
  offers: {
    viewer: "Whoever has the link sees and hears your game, but not what you type or buy.",
    player:
      "Whoever has the link watches, and plays on a second pad or when you hand yours over. What they do counts in your saves.",
  },
  lasts: "It works until you end it or quit the game.",
  earlier: "A link that you made earlier still works.",
  closed: "Your earlier link works only for those who are here by it.",
  make: "Make a link",
  link: "The invite’s link",
  qrCode: "The link as a QR code",
  copy: "Copy",
  share: "Share",
  copied: "The link is copied.",
  notCopied: "Copy the link from the box above.",
  end: "End invite",
  askEnd: {
    title: "End this invite?",
    text: "Its link stops working, and those who came by it are sent away.",
    action: "End invite",
  },
  remove: "Remove",
  askRemove: (name: string) => ({
    title: `Remove ${name}?`,
    text: "They are sent away. So that they cannot return, your present links then take nobody new.",
    undo: "The others stay. To invite more people, make a new link.",
    action: "Remove",
  }),
  removed: (name: string) => `${name} was removed.`,
  handOver: "Hand over",
  takeBack: "Take back",
  people: "Who is here",
  host: "The host",
  guest: (number: number) => `Guest ${number}`,
  you: (name: string) => `${name} (you)`,
  watches: "Watching",
  awaitsPad: "Waiting for a turn",
  keypad: "Has the keypad",
  pad: (number: number) => `Pad ${number}`,
  joined: (name: string) => `${name} has joined.`,
  left: (name: string) => `${name} has left.`,
  isPlaying: (name: string) => `${name} is playing.`,
  watching: (name: string) => `You are watching. ${name} has the controls.`,
  yourTurnLater: "You can play once the host hands over.",
  yourKeypad: "You have the keypad.",
  yourPad: (number: number) => `You have pad ${number}.`,
  waits: {
    away: "The game waits for the host’s connection.",
    busy: "The host has paused the game.",
  },
  leave: "Leave",
  states: {
    reconnecting: { title: "Reconnecting…" },
    takenOver: { title: "You joined somewhere else", text: "You opened this link on another device or tab." },
    loginEnded: { title: "Your login has ended", text: "Log in again to go back to the game." },
    refused: { title: "You can’t join now", text: "Try again in a moment." },
    hostAway: { title: "Waiting for the host", text: "You are back in the game as soon as they are." },
    hostLeft: { title: "The host’s game is over", text: "Thanks for joining." },
    removed: { title: "You are out of this game", text: "The host removed you, or ended the invite." },
    inviteEnded: { title: "This invite has ended", text: "Ask the host for a new link." },
    sessionFull: { title: "This game is full", text: "Try again when somebody has left." },
  } as Partial<Record<State, Wording>>,
  byCode: {
    not_playing: "This works only while the game runs.",
    host_away: "The server cannot reach your game. They are sent away as soon as it can.",
    too_many_invites: "This game has too many links. End the invite first.",
  },
};

const zh: typeof en = {
  roles: { viewer: "邀请观看", player: "邀请同玩" },
  offers: {
    viewer: "拿到链接的人能看到画面、听到声音，但看不到你输入和购买的内容。",
    player: "拿到链接的人可以观看，也可以用第二个手柄或你交出的按键来玩。他们的操作会计入你的存档。",
  },
  lasts: "结束邀请或退出游戏后，链接即失效。",
  earlier: "之前生成的链接仍然有效。",
  closed: "之前的链接只对已通过它加入的人有效。",
  make: "生成链接",
  link: "邀请链接",
  qrCode: "邀请链接的二维码",
  copy: "复制",
  share: "分享",
  copied: "链接已复制。",
  notCopied: "请从上面的框里复制链接。",
  end: "结束邀请",
  askEnd: { title: "结束这个邀请？", text: "链接会失效，通过它加入的人都会离开。", action: "结束邀请" },
  remove: "移出",
  askRemove: (name) => ({
    title: `移出${name}？`,
    text: "对方会离开。为防止对方再次进入，现有链接将不再接受新的人。",
    undo: "其他人不受影响。想邀请更多人，请生成新链接。",
    action: "移出",
  }),
  removed: (name) => `已移出 ${name}。`,
  handOver: "交给对方",
  takeBack: "收回",
  people: "在场的人",
  host: "房主",
  guest: (number) => `游客 ${number}`,
  you: (name) => `${name}（你）`,
  watches: "观看中",
  awaitsPad: "等待上场",
  keypad: "正在操作",
  pad: (number) => `${number} 号手柄`,
  joined: (name) => `${name} 加入了。`,
  left: (name) => `${name} 离开了。`,
  isPlaying: (name) => `${name} 正在操作。`,
  watching: (name) => `你正在观看，由 ${name} 操作。`,
  yourTurnLater: "房主交出按键后，你就可以玩了。",
  yourKeypad: "轮到你操作了。",
  yourPad: (number) => `你用 ${number} 号手柄。`,
  waits: { away: "正在等待房主的网络恢复。", busy: "房主暂停了游戏。" },
  leave: "离开",
  states: {
    reconnecting: { title: "正在重新连接…" },
    takenOver: { title: "你已在别处加入", text: "你在其他设备或标签页打开了这个链接。" },
    loginEnded: { title: "登录已失效", text: "重新登录后即可回到游戏。" },
    refused: { title: "暂时无法加入", text: "请稍后重试。" },
    hostAway: { title: "正在等待房主", text: "房主回来后，你会自动回到游戏。" },
    hostLeft: { title: "房主的游戏已结束", text: "感谢参与。" },
    removed: { title: "你已离开这局游戏", text: "房主将你移出，或结束了邀请。" },
    inviteEnded: { title: "邀请已失效", text: "请向房主要一个新链接。" },
    sessionFull: { title: "这局游戏人数已满", text: "等有人离开后再试。" },
  },
  byCode: {
    not_playing: "游戏运行时才能这样做。",
    host_away: "服务器暂时联系不上你的游戏，恢复后会立即让对方离开。",
    too_many_invites: "这局游戏的链接太多了，请先结束邀请。",
  },
};

export function togetherWords(): typeof en {
  return words().tag === "en" ? en : zh;
}

explanations.push(() => togetherWords().byCode);
