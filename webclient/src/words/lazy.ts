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
    noKey: "No key",
    noKeyLeft: (name: string) => `That was the only key for “${name}”. Press another for it.`,
    noButtonLeft: (name: string) => `That was the only button for “${name}”. Choose it to give it another.`,
  },
  turbo: "While you hold a marked key, it is pressed again and again. This game alone changes.",
  files: {
    holdToSave: "Touch and hold the picture to save it.",
    wechat:
      "WeChat cannot save files. Open this page in your browser from the ⋯ menu, log in, and export there. A guest must sign up here first.",
    homeScreen:
      "This Home Screen app cannot save files. Open the site in Safari, log in, and export there. A guest must sign up here first.",
    ready: "The export is ready. It holds the save files, not the autosave or slots.",
    share: "Save or send",
  },
  account: {
    wall: "Log in to play",
    login: "Log in",
    companyLogin: "Log in with your site account",
    stay: (name?: string) => (name ? `Go on as ${name}` : "Go on as a guest"),
    link: {
      title: "Is this your account?",
      movesProgress:
        "This link logs you in to it, and moves your progress as a guest there for good. If somebody else sent you the link, they would get that progress.",
      endsLogin:
        "This link logs you out, and in to that account. If somebody else sent you the link, they would get whatever you save there.",
      accept: "It is mine: log in",
    },
    name: "Name",
    password: "Password",
    hints: {
      login: "Your progress as a guest comes along. Where the account has some in the same game, you choose.",
      signup: "What you have saved so far stays yours, and follows you to any device.",
      linksOnly: "To log in, open the games from the site or app that brought you here.",
      closed: "The server’s operator makes the accounts.",
    },
    forgotten: "Forgot your password? ",
    askOperator: "Ask the server’s operator to reset it.",
    whyEnded:
      "It expired or was logged out, or the account or its password was changed. Log in to go on with your saves. A new guest starts without them.",
    asGuest: "Go on as a new guest",
    wallet: "Wallet and purchases",
    changePassword: "Change password",
    passwordChanged: "The password is changed, and your other devices are logged out.",
    logOut: "Log out",
    erase: "Delete account",
    byCode: {
      wrong_password: "The name or the password is wrong.",
      bad_name: "A name has 1 to 32 visible characters.",
      bad_password: "A password has 8 to 256 characters.",
      name_taken: "That name is taken. Choose another.",
      signup_closed: "Sign-up is closed. Ask the operator for an account.",
      last_operator: "This is the last operator’s account. Make another operator first.",
      bad_login_link: "This login link has been used, or is out of date.",
      oidc_failed: "The login was not completed. Log in again.",
      provider_unavailable: "The login service gives no answer. Try again in a moment.",
      no_window: "Allow pop-up windows for this site, then try again.",
      passwords_off: "Passwords are no longer used here. Reload the page.",
    },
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
    noKey: "未设置",
    noKeyLeft: (name) => `这是“${name}”唯一的按键，请为它再按一个。`,
    noButtonLeft: (name) => `这是“${name}”唯一的手柄键，选中它可以另设一个。`,
  },
  turbo: "按住选中的按键，就会自动连续按下。只对这个游戏生效。",
  files: {
    holdToSave: "长按图片即可保存。",
    wechat: "微信里无法保存文件。请点右上角 ⋯ 在浏览器中打开，登录后再导出。游客请先在这里注册。",
    homeScreen: "主屏幕应用里无法保存文件。请用 Safari 打开本站，登录后再导出。游客请先在这里注册。",
    ready: "导出文件已准备好。其中只有存档文件，不含自动存档和存档位。",
    share: "保存或发送",
  },
  account: {
    wall: "登录后开始游戏",
    login: "登录",
    companyLogin: "用网站账号登录",
    stay: (name) => (name ? `以 ${name} 的身份继续` : "以游客身份继续"),
    link: {
      title: "这是你的账号吗？",
      movesProgress:
        "此链接会登录该账号，并把你的游客进度转入其中，无法撤销。如果链接是别人发来的，进度会归对方所有。",
      endsLogin: "此链接会退出当前账号并登录该账号。如果链接是别人发来的，你之后的存档会归对方所有。",
      accept: "是我的，登录",
    },
    name: "用户名",
    password: "密码",
    hints: {
      login: "游客时的进度会带入账号。同一个游戏两边都有进度时，由你来选。",
      signup: "注册后保留现有存档，换设备也能接着玩。",
      linksOnly: "请从原来的网站或应用进入游戏，即可登录。",
      closed: "账号由管理员创建。",
    },
    forgotten: "忘记密码？",
    askOperator: "请联系管理员重置。",
    whyEnded: "可能是登录过期、已退出，或账号、密码有变动。重新登录即可接着玩；新游客没有原来的存档。",
    asGuest: "以新游客身份继续",
    wallet: "钱包和购买记录",
    changePassword: "修改密码",
    passwordChanged: "密码已修改，其他设备已退出登录。",
    logOut: "退出登录",
    erase: "注销账号",
    byCode: {
      wrong_password: "用户名或密码不正确。",
      bad_name: "用户名应为 1 到 32 个可见字符。",
      bad_password: "密码应为 8 到 256 个字符。",
      name_taken: "这个用户名已被使用，请换一个。",
      signup_closed: "暂不开放注册，请向管理员申请账号。",
      last_operator: "这是最后一个管理员账号，请先添加另一位管理员。",
      bad_login_link: "这个登录链接已用过或已过期。",
      oidc_failed: "登录未完成，请重新登录。",
      provider_unavailable: "登录服务没有响应，请稍后重试。",
      no_window: "请允许本网站弹出窗口后重试。",
      passwords_off: "这里已不再使用密码，请刷新页面。",
    },
    presentPassword: "当前密码",
    newPassword: "新密码",
    eraseWarning: "账号及全部存档文件、自动存档、存档位和可找回的进度都会被删除，且无法恢复。",
    eraseForGood: "永久删除",
  },
};

export function lazyWords(): typeof en {
  return words().tag === "en" ? en : zh;
}
