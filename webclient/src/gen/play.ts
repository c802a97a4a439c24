export const enum Role {
  ROLE_HOST = "ROLE_HOST",
  ROLE_VIEWER = "ROLE_VIEWER",
  ROLE_PLAYER = "ROLE_PLAYER",
}

export const encodeRole: { [key: string]: number } = {
  ROLE_HOST: 0,
  ROLE_VIEWER: 1,
  ROLE_PLAYER: 2,
};

export const decodeRole: { [key: number]: Role } = {
  0: Role.ROLE_HOST,
  1: Role.ROLE_VIEWER,
  2: Role.ROLE_PLAYER,
};

export const enum WaitReason {
  WAIT_REASON_UNSPECIFIED = "WAIT_REASON_UNSPECIFIED",
  WAIT_REASON_DATA_SAVER = "WAIT_REASON_DATA_SAVER",
  WAIT_REASON_HOST_AWAY = "WAIT_REASON_HOST_AWAY",
  WAIT_REASON_HOST_BUSY = "WAIT_REASON_HOST_BUSY",
  WAIT_REASON_PLAYER_AWAY = "WAIT_REASON_PLAYER_AWAY",
}

export const encodeWaitReason: { [key: string]: number } = {
  WAIT_REASON_UNSPECIFIED: 0,
  WAIT_REASON_DATA_SAVER: 1,
  WAIT_REASON_HOST_AWAY: 2,
  WAIT_REASON_HOST_BUSY: 3,
  WAIT_REASON_PLAYER_AWAY: 4,
};

export const decodeWaitReason: { [key: number]: WaitReason } = {
  0: WaitReason.WAIT_REASON_UNSPECIFIED,
  1: WaitReason.WAIT_REASON_DATA_SAVER,
  2: WaitReason.WAIT_REASON_HOST_AWAY,
  3: WaitReason.WAIT_REASON_HOST_BUSY,
  4: WaitReason.WAIT_REASON_PLAYER_AWAY,
};

export const enum Key {
  KEY_UNSPECIFIED = "KEY_UNSPECIFIED",
  KEY_0 = "KEY_0",
  KEY_1 = "KEY_1",
  KEY_2 = "KEY_2",
  KEY_3 = "KEY_3",
  KEY_4 = "KEY_4",
  KEY_5 = "KEY_5",
  KEY_6 = "KEY_6",
  KEY_7 = "KEY_7",
  KEY_8 = "KEY_8",
  KEY_9 = "KEY_9",
  KEY_STAR = "KEY_STAR",
  KEY_POUND = "KEY_POUND",
  KEY_UP = "KEY_UP",
  KEY_DOWN = "KEY_DOWN",
  KEY_LEFT = "KEY_LEFT",
  KEY_RIGHT = "KEY_RIGHT",
  KEY_SELECT = "KEY_SELECT",
  KEY_SOFT_LEFT = "KEY_SOFT_LEFT",
  KEY_SOFT_RIGHT = "KEY_SOFT_RIGHT",
  KEY_PAD_A = "KEY_PAD_A",
  KEY_PAD_B = "KEY_PAD_B",
  KEY_PAD_X = "KEY_PAD_X",
  KEY_PAD_Y = "KEY_PAD_Y",
  KEY_PAD_L = "KEY_PAD_L",
  KEY_PAD_R = "KEY_PAD_R",
  KEY_PAD_START = "KEY_PAD_START",
  KEY_PAD_SELECT = "KEY_PAD_SELECT",
}

export const encodeKey: { [key: string]: number } = {
  KEY_UNSPECIFIED: 0,
  KEY_0: 1,
  KEY_1: 2,
  KEY_2: 3,
  KEY_3: 4,
  KEY_4: 5,
  KEY_5: 6,
  KEY_6: 7,
  KEY_7: 8,
  KEY_8: 9,
  KEY_9: 10,
  KEY_STAR: 11,
  KEY_POUND: 12,
  KEY_UP: 13,
  KEY_DOWN: 14,
  KEY_LEFT: 15,
  KEY_RIGHT: 16,
  KEY_SELECT: 17,
  KEY_SOFT_LEFT: 18,
  KEY_SOFT_RIGHT: 19,
  KEY_PAD_A: 20,
  KEY_PAD_B: 21,
  KEY_PAD_X: 22,
  KEY_PAD_Y: 23,
  KEY_PAD_L: 24,
  KEY_PAD_R: 25,
  KEY_PAD_START: 26,
  KEY_PAD_SELECT: 27,
};

export const decodeKey: { [key: number]: Key } = {
  0: Key.KEY_UNSPECIFIED,
  1: Key.KEY_0,
  2: Key.KEY_1,
  3: Key.KEY_2,
  4: Key.KEY_3,
  5: Key.KEY_4,
  6: Key.KEY_5,
  7: Key.KEY_6,
  8: Key.KEY_7,
  9: Key.KEY_8,
  10: Key.KEY_9,
  11: Key.KEY_STAR,
  12: Key.KEY_POUND,
  13: Key.KEY_UP,
  14: Key.KEY_DOWN,
  15: Key.KEY_LEFT,
  16: Key.KEY_RIGHT,
  17: Key.KEY_SELECT,
  18: Key.KEY_SOFT_LEFT,
  19: Key.KEY_SOFT_RIGHT,
  20: Key.KEY_PAD_A,
  21: Key.KEY_PAD_B,
  22: Key.KEY_PAD_X,
  23: Key.KEY_PAD_Y,
  24: Key.KEY_PAD_L,
  25: Key.KEY_PAD_R,
  26: Key.KEY_PAD_START,
  27: Key.KEY_PAD_SELECT,
};

export const enum SoundPath {
  SOUND_PATH_UNSPECIFIED = "SOUND_PATH_UNSPECIFIED",
  SOUND_PATH_CHANNEL = "SOUND_PATH_CHANNEL",
  SOUND_PATH_TRACK = "SOUND_PATH_TRACK",
}

export const encodeSoundPath: { [key: string]: number } = {
  SOUND_PATH_UNSPECIFIED: 0,
  SOUND_PATH_CHANNEL: 1,
  SOUND_PATH_TRACK: 2,
};

export const decodeSoundPath: { [key: number]: SoundPath } = {
  0: SoundPath.SOUND_PATH_UNSPECIFIED,
  1: SoundPath.SOUND_PATH_CHANNEL,
  2: SoundPath.SOUND_PATH_TRACK,
};

export const enum PromptKind {
  PROMPT_KIND_UNSPECIFIED = "PROMPT_KIND_UNSPECIFIED",
  PROMPT_KIND_MESSAGE = "PROMPT_KIND_MESSAGE",
  PROMPT_KIND_MENU = "PROMPT_KIND_MENU",
  PROMPT_KIND_TEXT_ENTRY = "PROMPT_KIND_TEXT_ENTRY",
  PROMPT_KIND_NUMBER_ENTRY = "PROMPT_KIND_NUMBER_ENTRY",
  PROMPT_KIND_PASSWORD_ENTRY = "PROMPT_KIND_PASSWORD_ENTRY",
}

export const encodePromptKind: { [key: string]: number } = {
  PROMPT_KIND_UNSPECIFIED: 0,
  PROMPT_KIND_MESSAGE: 1,
  PROMPT_KIND_MENU: 2,
  PROMPT_KIND_TEXT_ENTRY: 3,
  PROMPT_KIND_NUMBER_ENTRY: 4,
  PROMPT_KIND_PASSWORD_ENTRY: 5,
};

export const decodePromptKind: { [key: number]: PromptKind } = {
  0: PromptKind.PROMPT_KIND_UNSPECIFIED,
  1: PromptKind.PROMPT_KIND_MESSAGE,
  2: PromptKind.PROMPT_KIND_MENU,
  3: PromptKind.PROMPT_KIND_TEXT_ENTRY,
  4: PromptKind.PROMPT_KIND_NUMBER_ENTRY,
  5: PromptKind.PROMPT_KIND_PASSWORD_ENTRY,
};

export const enum NoticeKind {
  NOTICE_KIND_UNSPECIFIED = "NOTICE_KIND_UNSPECIFIED",
  NOTICE_KIND_PAYMENT_REFUSED = "NOTICE_KIND_PAYMENT_REFUSED",
  NOTICE_KIND_NETWORK_REFUSED = "NOTICE_KIND_NETWORK_REFUSED",
  NOTICE_KIND_SAVES_FULL = "NOTICE_KIND_SAVES_FULL",
  NOTICE_KIND_AUTOSAVE_LOST = "NOTICE_KIND_AUTOSAVE_LOST",
  NOTICE_KIND_SLOT_SAVED = "NOTICE_KIND_SLOT_SAVED",
  NOTICE_KIND_SLOT_LOADED = "NOTICE_KIND_SLOT_LOADED",
  NOTICE_KIND_SLOT_FAILED = "NOTICE_KIND_SLOT_FAILED",
  NOTICE_KIND_IDLE = "NOTICE_KIND_IDLE",
  NOTICE_KIND_RESTART_FAILED = "NOTICE_KIND_RESTART_FAILED",
  NOTICE_KIND_SAVE_STORED = "NOTICE_KIND_SAVE_STORED",
  NOTICE_KIND_SAVE_DELAYED = "NOTICE_KIND_SAVE_DELAYED",
  NOTICE_KIND_SAVE_REFUSED = "NOTICE_KIND_SAVE_REFUSED",
  NOTICE_KIND_SAVE_UNSAFE = "NOTICE_KIND_SAVE_UNSAFE",
  NOTICE_KIND_RESTARTED = "NOTICE_KIND_RESTARTED",
  NOTICE_KIND_PURCHASED = "NOTICE_KIND_PURCHASED",
  NOTICE_KIND_REWOUND = "NOTICE_KIND_REWOUND",
  NOTICE_KIND_REWIND_FAILED = "NOTICE_KIND_REWIND_FAILED",
  NOTICE_KIND_REPLAY_FAILED = "NOTICE_KIND_REPLAY_FAILED",
}

export const encodeNoticeKind: { [key: string]: number } = {
  NOTICE_KIND_UNSPECIFIED: 0,
  NOTICE_KIND_PAYMENT_REFUSED: 1,
  NOTICE_KIND_NETWORK_REFUSED: 2,
  NOTICE_KIND_SAVES_FULL: 3,
  NOTICE_KIND_AUTOSAVE_LOST: 4,
  NOTICE_KIND_SLOT_SAVED: 5,
  NOTICE_KIND_SLOT_LOADED: 6,
  NOTICE_KIND_SLOT_FAILED: 7,
  NOTICE_KIND_IDLE: 8,
  NOTICE_KIND_RESTART_FAILED: 9,
  NOTICE_KIND_SAVE_STORED: 10,
  NOTICE_KIND_SAVE_DELAYED: 11,
  NOTICE_KIND_SAVE_REFUSED: 12,
  NOTICE_KIND_SAVE_UNSAFE: 13,
  NOTICE_KIND_RESTARTED: 14,
  NOTICE_KIND_PURCHASED: 15,
  NOTICE_KIND_REWOUND: 16,
  NOTICE_KIND_REWIND_FAILED: 17,
  NOTICE_KIND_REPLAY_FAILED: 18,
};

export const decodeNoticeKind: { [key: number]: NoticeKind } = {
  0: NoticeKind.NOTICE_KIND_UNSPECIFIED,
  1: NoticeKind.NOTICE_KIND_PAYMENT_REFUSED,
  2: NoticeKind.NOTICE_KIND_NETWORK_REFUSED,
  3: NoticeKind.NOTICE_KIND_SAVES_FULL,
  4: NoticeKind.NOTICE_KIND_AUTOSAVE_LOST,
  5: NoticeKind.NOTICE_KIND_SLOT_SAVED,
  6: NoticeKind.NOTICE_KIND_SLOT_LOADED,
  7: NoticeKind.NOTICE_KIND_SLOT_FAILED,
  8: NoticeKind.NOTICE_KIND_IDLE,
  9: NoticeKind.NOTICE_KIND_RESTART_FAILED,
  10: NoticeKind.NOTICE_KIND_SAVE_STORED,
  11: NoticeKind.NOTICE_KIND_SAVE_DELAYED,
  12: NoticeKind.NOTICE_KIND_SAVE_REFUSED,
  13: NoticeKind.NOTICE_KIND_SAVE_UNSAFE,
  14: NoticeKind.NOTICE_KIND_RESTARTED,
  15: NoticeKind.NOTICE_KIND_PURCHASED,
  16: NoticeKind.NOTICE_KIND_REWOUND,
  17: NoticeKind.NOTICE_KIND_REWIND_FAILED,
  18: NoticeKind.NOTICE_KIND_REPLAY_FAILED,
};

export const enum PadLayout {
  PAD_LAYOUT_UNSPECIFIED = "PAD_LAYOUT_UNSPECIFIED",
  PAD_LAYOUT_NES = "PAD_LAYOUT_NES",
  PAD_LAYOUT_GAME_BOY = "PAD_LAYOUT_GAME_BOY",
  PAD_LAYOUT_GBA = "PAD_LAYOUT_GBA",
  PAD_LAYOUT_SNES = "PAD_LAYOUT_SNES",
}

export const encodePadLayout: { [key: string]: number } = {
  PAD_LAYOUT_UNSPECIFIED: 0,
  PAD_LAYOUT_NES: 1,
  PAD_LAYOUT_GAME_BOY: 2,
  PAD_LAYOUT_GBA: 3,
  PAD_LAYOUT_SNES: 4,
};

export const decodePadLayout: { [key: number]: PadLayout } = {
  0: PadLayout.PAD_LAYOUT_UNSPECIFIED,
  1: PadLayout.PAD_LAYOUT_NES,
  2: PadLayout.PAD_LAYOUT_GAME_BOY,
  3: PadLayout.PAD_LAYOUT_GBA,
  4: PadLayout.PAD_LAYOUT_SNES,
};

export const enum EndReason {
  END_REASON_UNSPECIFIED = "END_REASON_UNSPECIFIED",
  END_REASON_QUIT = "END_REASON_QUIT",
  END_REASON_EXITED = "END_REASON_EXITED",
  END_REASON_FAULT = "END_REASON_FAULT",
  END_REASON_TAKEN_OVER = "END_REASON_TAKEN_OVER",
  END_REASON_REFUSED = "END_REASON_REFUSED",
  END_REASON_SHUTDOWN = "END_REASON_SHUTDOWN",
  END_REASON_IDLE = "END_REASON_IDLE",
  END_REASON_OPERATOR = "END_REASON_OPERATOR",
  END_REASON_SAVES_CHANGED = "END_REASON_SAVES_CHANGED",
  END_REASON_GAME_REMOVED = "END_REASON_GAME_REMOVED",
  END_REASON_LOGGED_OUT = "END_REASON_LOGGED_OUT",
  END_REASON_HOST_LEFT = "END_REASON_HOST_LEFT",
  END_REASON_REMOVED = "END_REASON_REMOVED",
}

export const encodeEndReason: { [key: string]: number } = {
  END_REASON_UNSPECIFIED: 0,
  END_REASON_QUIT: 1,
  END_REASON_EXITED: 2,
  END_REASON_FAULT: 3,
  END_REASON_TAKEN_OVER: 4,
  END_REASON_REFUSED: 5,
  END_REASON_SHUTDOWN: 6,
  END_REASON_IDLE: 7,
  END_REASON_OPERATOR: 8,
  END_REASON_SAVES_CHANGED: 9,
  END_REASON_GAME_REMOVED: 10,
  END_REASON_LOGGED_OUT: 11,
  END_REASON_HOST_LEFT: 12,
  END_REASON_REMOVED: 13,
};

export const decodeEndReason: { [key: number]: EndReason } = {
  0: EndReason.END_REASON_UNSPECIFIED,
  1: EndReason.END_REASON_QUIT,
  2: EndReason.END_REASON_EXITED,
  3: EndReason.END_REASON_FAULT,
  4: EndReason.END_REASON_TAKEN_OVER,
  5: EndReason.END_REASON_REFUSED,
  6: EndReason.END_REASON_SHUTDOWN,
  7: EndReason.END_REASON_IDLE,
  8: EndReason.END_REASON_OPERATOR,
  9: EndReason.END_REASON_SAVES_CHANGED,
  10: EndReason.END_REASON_GAME_REMOVED,
  11: EndReason.END_REASON_LOGGED_OUT,
  12: EndReason.END_REASON_HOST_LEFT,
  13: EndReason.END_REASON_REMOVED,
};

export interface Piece {
  number?: number;
  data?: Uint8Array;
  more?: boolean;
  repeat?: boolean;
  before?: Uint8Array[];
  loss?: boolean;
  greeting?: Greeting;
  switch?: Switch;
}

export function encodePiece(message: Piece): Uint8Array {
  let bb = popByteBuffer();
  _encodePiece(message, bb);
  return toUint8Array(bb);
}

function _encodePiece(message: Piece, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }

  // optional bytes data = 2;
  let $data = message.data;
  if ($data !== undefined) {
    writeVarint32(bb, 18);
    writeVarint32(bb, $data.length), writeBytes(bb, $data);
  }

  // optional bool more = 3;
  let $more = message.more;
  if ($more !== undefined) {
    writeVarint32(bb, 24);
    writeByte(bb, $more ? 1 : 0);
  }

  // optional bool repeat = 4;
  let $repeat = message.repeat;
  if ($repeat !== undefined) {
    writeVarint32(bb, 32);
    writeByte(bb, $repeat ? 1 : 0);
  }

  // repeated bytes before = 5;
  let array$before = message.before;
  if (array$before !== undefined) {
    for (let value of array$before) {
      writeVarint32(bb, 42);
      writeVarint32(bb, value.length), writeBytes(bb, value);
    }
  }

  // optional bool loss = 6;
  let $loss = message.loss;
  if ($loss !== undefined) {
    writeVarint32(bb, 48);
    writeByte(bb, $loss ? 1 : 0);
  }

  // optional Greeting greeting = 7;
  let $greeting = message.greeting;
  if ($greeting !== undefined) {
    writeVarint32(bb, 58);
    let nested = popByteBuffer();
    _encodeGreeting($greeting, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Switch switch = 8;
  let $switch = message.switch;
  if ($switch !== undefined) {
    writeVarint32(bb, 66);
    let nested = popByteBuffer();
    _encodeSwitch($switch, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }
}

export function decodePiece(binary: Uint8Array): Piece {
  return _decodePiece(wrapByteBuffer(binary));
}

function _decodePiece(bb: ByteBuffer): Piece {
  let message: Piece = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      // optional bytes data = 2;
      case 2: {
        message.data = readBytes(bb, readVarint32(bb));
        break;
      }

      // optional bool more = 3;
      case 3: {
        message.more = !!readByte(bb);
        break;
      }

      // optional bool repeat = 4;
      case 4: {
        message.repeat = !!readByte(bb);
        break;
      }

      // repeated bytes before = 5;
      case 5: {
        let values = message.before || (message.before = []);
        values.push(readBytes(bb, readVarint32(bb)));
        break;
      }

      // optional bool loss = 6;
      case 6: {
        message.loss = !!readByte(bb);
        break;
      }

      // optional Greeting greeting = 7;
      case 7: {
        let limit = pushTemporaryLength(bb);
        message.greeting = _decodeGreeting(bb);
        bb.limit = limit;
        break;
      }

      // optional Switch switch = 8;
      case 8: {
        let limit = pushTemporaryLength(bb);
        message.switch = _decodeSwitch(bb);
        bb.limit = limit;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Greeting {
  key?: Uint8Array;
  padding?: Uint8Array;
}

export function encodeGreeting(message: Greeting): Uint8Array {
  let bb = popByteBuffer();
  _encodeGreeting(message, bb);
  return toUint8Array(bb);
}

function _encodeGreeting(message: Greeting, bb: ByteBuffer): void {
  // optional bytes key = 1;
  let $key = message.key;
  if ($key !== undefined) {
    writeVarint32(bb, 10);
    writeVarint32(bb, $key.length), writeBytes(bb, $key);
  }

  // optional bytes padding = 2;
  let $padding = message.padding;
  if ($padding !== undefined) {
    writeVarint32(bb, 18);
    writeVarint32(bb, $padding.length), writeBytes(bb, $padding);
  }
}

export function decodeGreeting(binary: Uint8Array): Greeting {
  return _decodeGreeting(wrapByteBuffer(binary));
}

function _decodeGreeting(bb: ByteBuffer): Greeting {
  let message: Greeting = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional bytes key = 1;
      case 1: {
        message.key = readBytes(bb, readVarint32(bb));
        break;
      }

      // optional bytes padding = 2;
      case 2: {
        message.padding = readBytes(bb, readVarint32(bb));
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Switch {
  number?: number;
  pieces?: number;
}

export function encodeSwitch(message: Switch): Uint8Array {
  let bb = popByteBuffer();
  _encodeSwitch(message, bb);
  return toUint8Array(bb);
}

function _encodeSwitch(message: Switch, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }

  // optional uint32 pieces = 2;
  let $pieces = message.pieces;
  if ($pieces !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, $pieces);
  }
}

export function decodeSwitch(binary: Uint8Array): Switch {
  return _decodeSwitch(wrapByteBuffer(binary));
}

function _decodeSwitch(bb: ByteBuffer): Switch {
  let message: Switch = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      // optional uint32 pieces = 2;
      case 2: {
        message.pieces = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Up {
  hello?: Hello;
  input?: Input;
  report?: Report;
  picture_reset?: Reset;
  data_saver?: DataSaver;
  quit?: Quit;
  restart?: Restart;
  save_slot?: Slot;
  load_slot?: Slot;
  listen?: Listen;
  track_offer?: Track;
  checkout_answered?: CheckoutAnswer;
  checkout_declined?: CheckoutAnswer;
  refuse_charges?: RefuseCharges;
  active?: Active;
  hand_over?: HandOver;
  speed?: Speed;
  pace?: Pace;
  seek?: Moment;
  rewind?: Moment;
}

export function encodeUp(message: Up): Uint8Array {
  let bb = popByteBuffer();
  _encodeUp(message, bb);
  return toUint8Array(bb);
}

function _encodeUp(message: Up, bb: ByteBuffer): void {
  // optional Hello hello = 1;
  let $hello = message.hello;
  if ($hello !== undefined) {
    writeVarint32(bb, 10);
    let nested = popByteBuffer();
    _encodeHello($hello, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Input input = 2;
  let $input = message.input;
  if ($input !== undefined) {
    writeVarint32(bb, 18);
    let nested = popByteBuffer();
    _encodeInput($input, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Report report = 3;
  let $report = message.report;
  if ($report !== undefined) {
    writeVarint32(bb, 26);
    let nested = popByteBuffer();
    _encodeReport($report, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Reset picture_reset = 4;
  let $picture_reset = message.picture_reset;
  if ($picture_reset !== undefined) {
    writeVarint32(bb, 34);
    let nested = popByteBuffer();
    _encodeReset($picture_reset, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional DataSaver data_saver = 5;
  let $data_saver = message.data_saver;
  if ($data_saver !== undefined) {
    writeVarint32(bb, 42);
    let nested = popByteBuffer();
    _encodeDataSaver($data_saver, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Quit quit = 6;
  let $quit = message.quit;
  if ($quit !== undefined) {
    writeVarint32(bb, 50);
    let nested = popByteBuffer();
    _encodeQuit($quit, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Restart restart = 7;
  let $restart = message.restart;
  if ($restart !== undefined) {
    writeVarint32(bb, 58);
    let nested = popByteBuffer();
    _encodeRestart($restart, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Slot save_slot = 8;
  let $save_slot = message.save_slot;
  if ($save_slot !== undefined) {
    writeVarint32(bb, 66);
    let nested = popByteBuffer();
    _encodeSlot($save_slot, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Slot load_slot = 9;
  let $load_slot = message.load_slot;
  if ($load_slot !== undefined) {
    writeVarint32(bb, 74);
    let nested = popByteBuffer();
    _encodeSlot($load_slot, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Listen listen = 10;
  let $listen = message.listen;
  if ($listen !== undefined) {
    writeVarint32(bb, 82);
    let nested = popByteBuffer();
    _encodeListen($listen, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Track track_offer = 11;
  let $track_offer = message.track_offer;
  if ($track_offer !== undefined) {
    writeVarint32(bb, 90);
    let nested = popByteBuffer();
    _encodeTrack($track_offer, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional CheckoutAnswer checkout_answered = 12;
  let $checkout_answered = message.checkout_answered;
  if ($checkout_answered !== undefined) {
    writeVarint32(bb, 98);
    let nested = popByteBuffer();
    _encodeCheckoutAnswer($checkout_answered, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional CheckoutAnswer checkout_declined = 13;
  let $checkout_declined = message.checkout_declined;
  if ($checkout_declined !== undefined) {
    writeVarint32(bb, 106);
    let nested = popByteBuffer();
    _encodeCheckoutAnswer($checkout_declined, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional RefuseCharges refuse_charges = 14;
  let $refuse_charges = message.refuse_charges;
  if ($refuse_charges !== undefined) {
    writeVarint32(bb, 114);
    let nested = popByteBuffer();
    _encodeRefuseCharges($refuse_charges, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Active active = 15;
  let $active = message.active;
  if ($active !== undefined) {
    writeVarint32(bb, 122);
    let nested = popByteBuffer();
    _encodeActive($active, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional HandOver hand_over = 16;
  let $hand_over = message.hand_over;
  if ($hand_over !== undefined) {
    writeVarint32(bb, 130);
    let nested = popByteBuffer();
    _encodeHandOver($hand_over, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Speed speed = 17;
  let $speed = message.speed;
  if ($speed !== undefined) {
    writeVarint32(bb, 138);
    let nested = popByteBuffer();
    _encodeSpeed($speed, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Pace pace = 18;
  let $pace = message.pace;
  if ($pace !== undefined) {
    writeVarint32(bb, 146);
    let nested = popByteBuffer();
    _encodePace($pace, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Moment seek = 19;
  let $seek = message.seek;
  if ($seek !== undefined) {
    writeVarint32(bb, 154);
    let nested = popByteBuffer();
    _encodeMoment($seek, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Moment rewind = 20;
  let $rewind = message.rewind;
  if ($rewind !== undefined) {
    writeVarint32(bb, 162);
    let nested = popByteBuffer();
    _encodeMoment($rewind, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }
}

export function decodeUp(binary: Uint8Array): Up {
  return _decodeUp(wrapByteBuffer(binary));
}

function _decodeUp(bb: ByteBuffer): Up {
  let message: Up = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional Hello hello = 1;
      case 1: {
        let limit = pushTemporaryLength(bb);
        message.hello = _decodeHello(bb);
        bb.limit = limit;
        break;
      }

      // optional Input input = 2;
      case 2: {
        let limit = pushTemporaryLength(bb);
        message.input = _decodeInput(bb);
        bb.limit = limit;
        break;
      }

      // optional Report report = 3;
      case 3: {
        let limit = pushTemporaryLength(bb);
        message.report = _decodeReport(bb);
        bb.limit = limit;
        break;
      }

      // optional Reset picture_reset = 4;
      case 4: {
        let limit = pushTemporaryLength(bb);
        message.picture_reset = _decodeReset(bb);
        bb.limit = limit;
        break;
      }

      // optional DataSaver data_saver = 5;
      case 5: {
        let limit = pushTemporaryLength(bb);
        message.data_saver = _decodeDataSaver(bb);
        bb.limit = limit;
        break;
      }

      // optional Quit quit = 6;
      case 6: {
        let limit = pushTemporaryLength(bb);
        message.quit = _decodeQuit(bb);
        bb.limit = limit;
        break;
      }

      // optional Restart restart = 7;
      case 7: {
        let limit = pushTemporaryLength(bb);
        message.restart = _decodeRestart(bb);
        bb.limit = limit;
        break;
      }

      // optional Slot save_slot = 8;
      case 8: {
        let limit = pushTemporaryLength(bb);
        message.save_slot = _decodeSlot(bb);
        bb.limit = limit;
        break;
      }

      // optional Slot load_slot = 9;
      case 9: {
        let limit = pushTemporaryLength(bb);
        message.load_slot = _decodeSlot(bb);
        bb.limit = limit;
        break;
      }

      // optional Listen listen = 10;
      case 10: {
        let limit = pushTemporaryLength(bb);
        message.listen = _decodeListen(bb);
        bb.limit = limit;
        break;
      }

      // optional Track track_offer = 11;
      case 11: {
        let limit = pushTemporaryLength(bb);
        message.track_offer = _decodeTrack(bb);
        bb.limit = limit;
        break;
      }

      // optional CheckoutAnswer checkout_answered = 12;
      case 12: {
        let limit = pushTemporaryLength(bb);
        message.checkout_answered = _decodeCheckoutAnswer(bb);
        bb.limit = limit;
        break;
      }

      // optional CheckoutAnswer checkout_declined = 13;
      case 13: {
        let limit = pushTemporaryLength(bb);
        message.checkout_declined = _decodeCheckoutAnswer(bb);
        bb.limit = limit;
        break;
      }

      // optional RefuseCharges refuse_charges = 14;
      case 14: {
        let limit = pushTemporaryLength(bb);
        message.refuse_charges = _decodeRefuseCharges(bb);
        bb.limit = limit;
        break;
      }

      // optional Active active = 15;
      case 15: {
        let limit = pushTemporaryLength(bb);
        message.active = _decodeActive(bb);
        bb.limit = limit;
        break;
      }

      // optional HandOver hand_over = 16;
      case 16: {
        let limit = pushTemporaryLength(bb);
        message.hand_over = _decodeHandOver(bb);
        bb.limit = limit;
        break;
      }

      // optional Speed speed = 17;
      case 17: {
        let limit = pushTemporaryLength(bb);
        message.speed = _decodeSpeed(bb);
        bb.limit = limit;
        break;
      }

      // optional Pace pace = 18;
      case 18: {
        let limit = pushTemporaryLength(bb);
        message.pace = _decodePace(bb);
        bb.limit = limit;
        break;
      }

      // optional Moment seek = 19;
      case 19: {
        let limit = pushTemporaryLength(bb);
        message.seek = _decodeMoment(bb);
        bb.limit = limit;
        break;
      }

      // optional Moment rewind = 20;
      case 20: {
        let limit = pushTemporaryLength(bb);
        message.rewind = _decodeMoment(bb);
        bb.limit = limit;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Down {
  frame?: Frame;
  welcome?: Welcome;
  heartbeat?: Heartbeat;
  clip?: Clip;
  sound?: Sound;
  volume?: Volume;
  vibration?: Vibration;
  prompt?: Prompt;
  notice?: Notice;
  end?: End;
  move?: Move;
  pad?: Pad;
  sound_stream?: SoundStream;
  track_answer?: Track;
  samples?: Samples;
  checkout?: Checkout;
  party?: Party;
  wait?: Wait;
  moments?: Moments;
}

export function encodeDown(message: Down): Uint8Array {
  let bb = popByteBuffer();
  _encodeDown(message, bb);
  return toUint8Array(bb);
}

function _encodeDown(message: Down, bb: ByteBuffer): void {
  // optional Frame frame = 1;
  let $frame = message.frame;
  if ($frame !== undefined) {
    writeVarint32(bb, 10);
    let nested = popByteBuffer();
    _encodeFrame($frame, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Welcome welcome = 2;
  let $welcome = message.welcome;
  if ($welcome !== undefined) {
    writeVarint32(bb, 18);
    let nested = popByteBuffer();
    _encodeWelcome($welcome, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Heartbeat heartbeat = 3;
  let $heartbeat = message.heartbeat;
  if ($heartbeat !== undefined) {
    writeVarint32(bb, 26);
    let nested = popByteBuffer();
    _encodeHeartbeat($heartbeat, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Clip clip = 4;
  let $clip = message.clip;
  if ($clip !== undefined) {
    writeVarint32(bb, 34);
    let nested = popByteBuffer();
    _encodeClip($clip, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Sound sound = 5;
  let $sound = message.sound;
  if ($sound !== undefined) {
    writeVarint32(bb, 42);
    let nested = popByteBuffer();
    _encodeSound($sound, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Volume volume = 6;
  let $volume = message.volume;
  if ($volume !== undefined) {
    writeVarint32(bb, 50);
    let nested = popByteBuffer();
    _encodeVolume($volume, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Vibration vibration = 7;
  let $vibration = message.vibration;
  if ($vibration !== undefined) {
    writeVarint32(bb, 58);
    let nested = popByteBuffer();
    _encodeVibration($vibration, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Prompt prompt = 8;
  let $prompt = message.prompt;
  if ($prompt !== undefined) {
    writeVarint32(bb, 66);
    let nested = popByteBuffer();
    _encodePrompt($prompt, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Notice notice = 9;
  let $notice = message.notice;
  if ($notice !== undefined) {
    writeVarint32(bb, 74);
    let nested = popByteBuffer();
    _encodeNotice($notice, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional End end = 10;
  let $end = message.end;
  if ($end !== undefined) {
    writeVarint32(bb, 82);
    let nested = popByteBuffer();
    _encodeEnd($end, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Move move = 11;
  let $move = message.move;
  if ($move !== undefined) {
    writeVarint32(bb, 90);
    let nested = popByteBuffer();
    _encodeMove($move, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Pad pad = 12;
  let $pad = message.pad;
  if ($pad !== undefined) {
    writeVarint32(bb, 98);
    let nested = popByteBuffer();
    _encodePad($pad, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional SoundStream sound_stream = 13;
  let $sound_stream = message.sound_stream;
  if ($sound_stream !== undefined) {
    writeVarint32(bb, 106);
    let nested = popByteBuffer();
    _encodeSoundStream($sound_stream, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Track track_answer = 14;
  let $track_answer = message.track_answer;
  if ($track_answer !== undefined) {
    writeVarint32(bb, 114);
    let nested = popByteBuffer();
    _encodeTrack($track_answer, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Samples samples = 15;
  let $samples = message.samples;
  if ($samples !== undefined) {
    writeVarint32(bb, 122);
    let nested = popByteBuffer();
    _encodeSamples($samples, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Checkout checkout = 16;
  let $checkout = message.checkout;
  if ($checkout !== undefined) {
    writeVarint32(bb, 130);
    let nested = popByteBuffer();
    _encodeCheckout($checkout, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Party party = 17;
  let $party = message.party;
  if ($party !== undefined) {
    writeVarint32(bb, 138);
    let nested = popByteBuffer();
    _encodeParty($party, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Wait wait = 18;
  let $wait = message.wait;
  if ($wait !== undefined) {
    writeVarint32(bb, 146);
    let nested = popByteBuffer();
    _encodeWait($wait, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Moments moments = 19;
  let $moments = message.moments;
  if ($moments !== undefined) {
    writeVarint32(bb, 154);
    let nested = popByteBuffer();
    _encodeMoments($moments, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }
}

export function decodeDown(binary: Uint8Array): Down {
  return _decodeDown(wrapByteBuffer(binary));
}

function _decodeDown(bb: ByteBuffer): Down {
  let message: Down = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional Frame frame = 1;
      case 1: {
        let limit = pushTemporaryLength(bb);
        message.frame = _decodeFrame(bb);
        bb.limit = limit;
        break;
      }

      // optional Welcome welcome = 2;
      case 2: {
        let limit = pushTemporaryLength(bb);
        message.welcome = _decodeWelcome(bb);
        bb.limit = limit;
        break;
      }

      // optional Heartbeat heartbeat = 3;
      case 3: {
        let limit = pushTemporaryLength(bb);
        message.heartbeat = _decodeHeartbeat(bb);
        bb.limit = limit;
        break;
      }

      // optional Clip clip = 4;
      case 4: {
        let limit = pushTemporaryLength(bb);
        message.clip = _decodeClip(bb);
        bb.limit = limit;
        break;
      }

      // optional Sound sound = 5;
      case 5: {
        let limit = pushTemporaryLength(bb);
        message.sound = _decodeSound(bb);
        bb.limit = limit;
        break;
      }

      // optional Volume volume = 6;
      case 6: {
        let limit = pushTemporaryLength(bb);
        message.volume = _decodeVolume(bb);
        bb.limit = limit;
        break;
      }

      // optional Vibration vibration = 7;
      case 7: {
        let limit = pushTemporaryLength(bb);
        message.vibration = _decodeVibration(bb);
        bb.limit = limit;
        break;
      }

      // optional Prompt prompt = 8;
      case 8: {
        let limit = pushTemporaryLength(bb);
        message.prompt = _decodePrompt(bb);
        bb.limit = limit;
        break;
      }

      // optional Notice notice = 9;
      case 9: {
        let limit = pushTemporaryLength(bb);
        message.notice = _decodeNotice(bb);
        bb.limit = limit;
        break;
      }

      // optional End end = 10;
      case 10: {
        let limit = pushTemporaryLength(bb);
        message.end = _decodeEnd(bb);
        bb.limit = limit;
        break;
      }

      // optional Move move = 11;
      case 11: {
        let limit = pushTemporaryLength(bb);
        message.move = _decodeMove(bb);
        bb.limit = limit;
        break;
      }

      // optional Pad pad = 12;
      case 12: {
        let limit = pushTemporaryLength(bb);
        message.pad = _decodePad(bb);
        bb.limit = limit;
        break;
      }

      // optional SoundStream sound_stream = 13;
      case 13: {
        let limit = pushTemporaryLength(bb);
        message.sound_stream = _decodeSoundStream(bb);
        bb.limit = limit;
        break;
      }

      // optional Track track_answer = 14;
      case 14: {
        let limit = pushTemporaryLength(bb);
        message.track_answer = _decodeTrack(bb);
        bb.limit = limit;
        break;
      }

      // optional Samples samples = 15;
      case 15: {
        let limit = pushTemporaryLength(bb);
        message.samples = _decodeSamples(bb);
        bb.limit = limit;
        break;
      }

      // optional Checkout checkout = 16;
      case 16: {
        let limit = pushTemporaryLength(bb);
        message.checkout = _decodeCheckout(bb);
        bb.limit = limit;
        break;
      }

      // optional Party party = 17;
      case 17: {
        let limit = pushTemporaryLength(bb);
        message.party = _decodeParty(bb);
        bb.limit = limit;
        break;
      }

      // optional Wait wait = 18;
      case 18: {
        let limit = pushTemporaryLength(bb);
        message.wait = _decodeWait(bb);
        bb.limit = limit;
        break;
      }

      // optional Moments moments = 19;
      case 19: {
        let limit = pushTemporaryLength(bb);
        message.moments = _decodeMoments(bb);
        bb.limit = limit;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Hello {
  version?: number;
  ticket?: string;
  cache_list?: Uint8Array;
  bytes_per_second?: number;
}

export function encodeHello(message: Hello): Uint8Array {
  let bb = popByteBuffer();
  _encodeHello(message, bb);
  return toUint8Array(bb);
}

function _encodeHello(message: Hello, bb: ByteBuffer): void {
  // optional uint32 version = 1;
  let $version = message.version;
  if ($version !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $version);
  }

  // optional string ticket = 2;
  let $ticket = message.ticket;
  if ($ticket !== undefined) {
    writeVarint32(bb, 18);
    writeString(bb, $ticket);
  }

  // optional bytes cache_list = 3;
  let $cache_list = message.cache_list;
  if ($cache_list !== undefined) {
    writeVarint32(bb, 26);
    writeVarint32(bb, $cache_list.length), writeBytes(bb, $cache_list);
  }

  // optional uint32 bytes_per_second = 4;
  let $bytes_per_second = message.bytes_per_second;
  if ($bytes_per_second !== undefined) {
    writeVarint32(bb, 32);
    writeVarint32(bb, $bytes_per_second);
  }
}

export function decodeHello(binary: Uint8Array): Hello {
  return _decodeHello(wrapByteBuffer(binary));
}

function _decodeHello(bb: ByteBuffer): Hello {
  let message: Hello = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 version = 1;
      case 1: {
        message.version = readVarint32(bb) >>> 0;
        break;
      }

      // optional string ticket = 2;
      case 2: {
        message.ticket = readString(bb, readVarint32(bb));
        break;
      }

      // optional bytes cache_list = 3;
      case 3: {
        message.cache_list = readBytes(bb, readVarint32(bb));
        break;
      }

      // optional uint32 bytes_per_second = 4;
      case 4: {
        message.bytes_per_second = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Welcome {
  version?: number;
  resumed?: boolean;
  game_time_ms?: number;
  slots?: number;
  interrupted?: boolean;
  replayed?: boolean;
  role?: Role;
  can_rewind?: boolean;
  can_fast_forward?: boolean;
}

export function encodeWelcome(message: Welcome): Uint8Array {
  let bb = popByteBuffer();
  _encodeWelcome(message, bb);
  return toUint8Array(bb);
}

function _encodeWelcome(message: Welcome, bb: ByteBuffer): void {
  // optional uint32 version = 1;
  let $version = message.version;
  if ($version !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $version);
  }

  // optional bool resumed = 2;
  let $resumed = message.resumed;
  if ($resumed !== undefined) {
    writeVarint32(bb, 16);
    writeByte(bb, $resumed ? 1 : 0);
  }

  // optional uint32 game_time_ms = 3;
  let $game_time_ms = message.game_time_ms;
  if ($game_time_ms !== undefined) {
    writeVarint32(bb, 24);
    writeVarint32(bb, $game_time_ms);
  }

  // optional uint32 slots = 4;
  let $slots = message.slots;
  if ($slots !== undefined) {
    writeVarint32(bb, 32);
    writeVarint32(bb, $slots);
  }

  // optional bool interrupted = 5;
  let $interrupted = message.interrupted;
  if ($interrupted !== undefined) {
    writeVarint32(bb, 40);
    writeByte(bb, $interrupted ? 1 : 0);
  }

  // optional bool replayed = 9;
  let $replayed = message.replayed;
  if ($replayed !== undefined) {
    writeVarint32(bb, 72);
    writeByte(bb, $replayed ? 1 : 0);
  }

  // optional Role role = 6;
  let $role = message.role;
  if ($role !== undefined) {
    writeVarint32(bb, 48);
    writeVarint32(bb, encodeRole[$role]);
  }

  // optional bool can_rewind = 7;
  let $can_rewind = message.can_rewind;
  if ($can_rewind !== undefined) {
    writeVarint32(bb, 56);
    writeByte(bb, $can_rewind ? 1 : 0);
  }

  // optional bool can_fast_forward = 8;
  let $can_fast_forward = message.can_fast_forward;
  if ($can_fast_forward !== undefined) {
    writeVarint32(bb, 64);
    writeByte(bb, $can_fast_forward ? 1 : 0);
  }
}

export function decodeWelcome(binary: Uint8Array): Welcome {
  return _decodeWelcome(wrapByteBuffer(binary));
}

function _decodeWelcome(bb: ByteBuffer): Welcome {
  let message: Welcome = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 version = 1;
      case 1: {
        message.version = readVarint32(bb) >>> 0;
        break;
      }

      // optional bool resumed = 2;
      case 2: {
        message.resumed = !!readByte(bb);
        break;
      }

      // optional uint32 game_time_ms = 3;
      case 3: {
        message.game_time_ms = readVarint32(bb) >>> 0;
        break;
      }

      // optional uint32 slots = 4;
      case 4: {
        message.slots = readVarint32(bb) >>> 0;
        break;
      }

      // optional bool interrupted = 5;
      case 5: {
        message.interrupted = !!readByte(bb);
        break;
      }

      // optional bool replayed = 9;
      case 9: {
        message.replayed = !!readByte(bb);
        break;
      }

      // optional Role role = 6;
      case 6: {
        message.role = decodeRole[readVarint32(bb)];
        break;
      }

      // optional bool can_rewind = 7;
      case 7: {
        message.can_rewind = !!readByte(bb);
        break;
      }

      // optional bool can_fast_forward = 8;
      case 8: {
        message.can_fast_forward = !!readByte(bb);
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Party {
  participants?: Participant[];
  you?: number;
  pads?: number;
}

export function encodeParty(message: Party): Uint8Array {
  let bb = popByteBuffer();
  _encodeParty(message, bb);
  return toUint8Array(bb);
}

function _encodeParty(message: Party, bb: ByteBuffer): void {
  // repeated Participant participants = 1;
  let array$participants = message.participants;
  if (array$participants !== undefined) {
    for (let value of array$participants) {
      writeVarint32(bb, 10);
      let nested = popByteBuffer();
      _encodeParticipant(value, nested);
      writeVarint32(bb, nested.limit);
      writeByteBuffer(bb, nested);
      pushByteBuffer(nested);
    }
  }

  // optional uint32 you = 2;
  let $you = message.you;
  if ($you !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, $you);
  }

  // optional uint32 pads = 3;
  let $pads = message.pads;
  if ($pads !== undefined) {
    writeVarint32(bb, 24);
    writeVarint32(bb, $pads);
  }
}

export function decodeParty(binary: Uint8Array): Party {
  return _decodeParty(wrapByteBuffer(binary));
}

function _decodeParty(bb: ByteBuffer): Party {
  let message: Party = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // repeated Participant participants = 1;
      case 1: {
        let limit = pushTemporaryLength(bb);
        let values = message.participants || (message.participants = []);
        values.push(_decodeParticipant(bb));
        bb.limit = limit;
        break;
      }

      // optional uint32 you = 2;
      case 2: {
        message.you = readVarint32(bb) >>> 0;
        break;
      }

      // optional uint32 pads = 3;
      case 3: {
        message.pads = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Participant {
  number?: number;
  role?: Role;
  name?: string;
  pad?: number;
  player?: string;
}

export function encodeParticipant(message: Participant): Uint8Array {
  let bb = popByteBuffer();
  _encodeParticipant(message, bb);
  return toUint8Array(bb);
}

function _encodeParticipant(message: Participant, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }

  // optional Role role = 2;
  let $role = message.role;
  if ($role !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, encodeRole[$role]);
  }

  // optional string name = 3;
  let $name = message.name;
  if ($name !== undefined) {
    writeVarint32(bb, 26);
    writeString(bb, $name);
  }

  // optional uint32 pad = 4;
  let $pad = message.pad;
  if ($pad !== undefined) {
    writeVarint32(bb, 32);
    writeVarint32(bb, $pad);
  }

  // optional string player = 5;
  let $player = message.player;
  if ($player !== undefined) {
    writeVarint32(bb, 42);
    writeString(bb, $player);
  }
}

export function decodeParticipant(binary: Uint8Array): Participant {
  return _decodeParticipant(wrapByteBuffer(binary));
}

function _decodeParticipant(bb: ByteBuffer): Participant {
  let message: Participant = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      // optional Role role = 2;
      case 2: {
        message.role = decodeRole[readVarint32(bb)];
        break;
      }

      // optional string name = 3;
      case 3: {
        message.name = readString(bb, readVarint32(bb));
        break;
      }

      // optional uint32 pad = 4;
      case 4: {
        message.pad = readVarint32(bb) >>> 0;
        break;
      }

      // optional string player = 5;
      case 5: {
        message.player = readString(bb, readVarint32(bb));
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface HandOver {
  participant?: number;
}

export function encodeHandOver(message: HandOver): Uint8Array {
  let bb = popByteBuffer();
  _encodeHandOver(message, bb);
  return toUint8Array(bb);
}

function _encodeHandOver(message: HandOver, bb: ByteBuffer): void {
  // optional uint32 participant = 1;
  let $participant = message.participant;
  if ($participant !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $participant);
  }
}

export function decodeHandOver(binary: Uint8Array): HandOver {
  return _decodeHandOver(wrapByteBuffer(binary));
}

function _decodeHandOver(bb: ByteBuffer): HandOver {
  let message: HandOver = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 participant = 1;
      case 1: {
        message.participant = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Wait {
  reason?: WaitReason;
}

export function encodeWait(message: Wait): Uint8Array {
  let bb = popByteBuffer();
  _encodeWait(message, bb);
  return toUint8Array(bb);
}

function _encodeWait(message: Wait, bb: ByteBuffer): void {
  // optional WaitReason reason = 1;
  let $reason = message.reason;
  if ($reason !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, encodeWaitReason[$reason]);
  }
}

export function decodeWait(binary: Uint8Array): Wait {
  return _decodeWait(wrapByteBuffer(binary));
}

function _decodeWait(bb: ByteBuffer): Wait {
  let message: Wait = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional WaitReason reason = 1;
      case 1: {
        message.reason = decodeWaitReason[readVarint32(bb)];
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Active {
}

export function encodeActive(message: Active): Uint8Array {
  let bb = popByteBuffer();
  _encodeActive(message, bb);
  return toUint8Array(bb);
}

function _encodeActive(message: Active, bb: ByteBuffer): void {
}

export function decodeActive(binary: Uint8Array): Active {
  return _decodeActive(wrapByteBuffer(binary));
}

function _decodeActive(bb: ByteBuffer): Active {
  let message: Active = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Speed {
  times?: number;
}

export function encodeSpeed(message: Speed): Uint8Array {
  let bb = popByteBuffer();
  _encodeSpeed(message, bb);
  return toUint8Array(bb);
}

function _encodeSpeed(message: Speed, bb: ByteBuffer): void {
  // optional uint32 times = 1;
  let $times = message.times;
  if ($times !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $times);
  }
}

export function decodeSpeed(binary: Uint8Array): Speed {
  return _decodeSpeed(wrapByteBuffer(binary));
}

function _decodeSpeed(bb: ByteBuffer): Speed {
  let message: Speed = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 times = 1;
      case 1: {
        message.times = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Pace {
  even?: boolean;
}

export function encodePace(message: Pace): Uint8Array {
  let bb = popByteBuffer();
  _encodePace(message, bb);
  return toUint8Array(bb);
}

function _encodePace(message: Pace, bb: ByteBuffer): void {
  // optional bool even = 1;
  let $even = message.even;
  if ($even !== undefined) {
    writeVarint32(bb, 8);
    writeByte(bb, $even ? 1 : 0);
  }
}

export function decodePace(binary: Uint8Array): Pace {
  return _decodePace(wrapByteBuffer(binary));
}

function _decodePace(bb: ByteBuffer): Pace {
  let message: Pace = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional bool even = 1;
      case 1: {
        message.even = !!readByte(bb);
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Moments {
  ago_ms?: number[];
}

export function encodeMoments(message: Moments): Uint8Array {
  let bb = popByteBuffer();
  _encodeMoments(message, bb);
  return toUint8Array(bb);
}

function _encodeMoments(message: Moments, bb: ByteBuffer): void {
  // repeated uint32 ago_ms = 1;
  let array$ago_ms = message.ago_ms;
  if (array$ago_ms !== undefined) {
    let packed = popByteBuffer();
    for (let value of array$ago_ms) {
      writeVarint32(packed, value);
    }
    writeVarint32(bb, 10);
    writeVarint32(bb, packed.offset);
    writeByteBuffer(bb, packed);
    pushByteBuffer(packed);
  }
}

export function decodeMoments(binary: Uint8Array): Moments {
  return _decodeMoments(wrapByteBuffer(binary));
}

function _decodeMoments(bb: ByteBuffer): Moments {
  let message: Moments = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // repeated uint32 ago_ms = 1;
      case 1: {
        let values = message.ago_ms || (message.ago_ms = []);
        if ((tag & 7) === 2) {
          let outerLimit = pushTemporaryLength(bb);
          while (!isAtEnd(bb)) {
            values.push(readVarint32(bb) >>> 0);
          }
          bb.limit = outerLimit;
        } else {
          values.push(readVarint32(bb) >>> 0);
        }
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Moment {
  number?: number;
}

export function encodeMoment(message: Moment): Uint8Array {
  let bb = popByteBuffer();
  _encodeMoment(message, bb);
  return toUint8Array(bb);
}

function _encodeMoment(message: Moment, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }
}

export function decodeMoment(binary: Uint8Array): Moment {
  return _decodeMoment(wrapByteBuffer(binary));
}

function _decodeMoment(bb: ByteBuffer): Moment {
  let message: Moment = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Input {
  number?: number;
  key_down?: Key;
  key_up?: Key;
  touch_down?: Point;
  touch_move?: Point;
  touch_up?: Point;
  answer?: Answer;
  paused?: boolean;
  port?: number;
}

export function encodeInput(message: Input): Uint8Array {
  let bb = popByteBuffer();
  _encodeInput(message, bb);
  return toUint8Array(bb);
}

function _encodeInput(message: Input, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }

  // optional Key key_down = 2;
  let $key_down = message.key_down;
  if ($key_down !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, encodeKey[$key_down]);
  }

  // optional Key key_up = 3;
  let $key_up = message.key_up;
  if ($key_up !== undefined) {
    writeVarint32(bb, 24);
    writeVarint32(bb, encodeKey[$key_up]);
  }

  // optional Point touch_down = 4;
  let $touch_down = message.touch_down;
  if ($touch_down !== undefined) {
    writeVarint32(bb, 34);
    let nested = popByteBuffer();
    _encodePoint($touch_down, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Point touch_move = 5;
  let $touch_move = message.touch_move;
  if ($touch_move !== undefined) {
    writeVarint32(bb, 42);
    let nested = popByteBuffer();
    _encodePoint($touch_move, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Point touch_up = 6;
  let $touch_up = message.touch_up;
  if ($touch_up !== undefined) {
    writeVarint32(bb, 50);
    let nested = popByteBuffer();
    _encodePoint($touch_up, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional Answer answer = 7;
  let $answer = message.answer;
  if ($answer !== undefined) {
    writeVarint32(bb, 58);
    let nested = popByteBuffer();
    _encodeAnswer($answer, nested);
    writeVarint32(bb, nested.limit);
    writeByteBuffer(bb, nested);
    pushByteBuffer(nested);
  }

  // optional bool paused = 8;
  let $paused = message.paused;
  if ($paused !== undefined) {
    writeVarint32(bb, 64);
    writeByte(bb, $paused ? 1 : 0);
  }

  // optional uint32 port = 9;
  let $port = message.port;
  if ($port !== undefined) {
    writeVarint32(bb, 72);
    writeVarint32(bb, $port);
  }
}

export function decodeInput(binary: Uint8Array): Input {
  return _decodeInput(wrapByteBuffer(binary));
}

function _decodeInput(bb: ByteBuffer): Input {
  let message: Input = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      // optional Key key_down = 2;
      case 2: {
        message.key_down = decodeKey[readVarint32(bb)];
        break;
      }

      // optional Key key_up = 3;
      case 3: {
        message.key_up = decodeKey[readVarint32(bb)];
        break;
      }

      // optional Point touch_down = 4;
      case 4: {
        let limit = pushTemporaryLength(bb);
        message.touch_down = _decodePoint(bb);
        bb.limit = limit;
        break;
      }

      // optional Point touch_move = 5;
      case 5: {
        let limit = pushTemporaryLength(bb);
        message.touch_move = _decodePoint(bb);
        bb.limit = limit;
        break;
      }

      // optional Point touch_up = 6;
      case 6: {
        let limit = pushTemporaryLength(bb);
        message.touch_up = _decodePoint(bb);
        bb.limit = limit;
        break;
      }

      // optional Answer answer = 7;
      case 7: {
        let limit = pushTemporaryLength(bb);
        message.answer = _decodeAnswer(bb);
        bb.limit = limit;
        break;
      }

      // optional bool paused = 8;
      case 8: {
        message.paused = !!readByte(bb);
        break;
      }

      // optional uint32 port = 9;
      case 9: {
        message.port = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Point {
  x?: number;
  y?: number;
}

export function encodePoint(message: Point): Uint8Array {
  let bb = popByteBuffer();
  _encodePoint(message, bb);
  return toUint8Array(bb);
}

function _encodePoint(message: Point, bb: ByteBuffer): void {
  // optional uint32 x = 1;
  let $x = message.x;
  if ($x !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $x);
  }

  // optional uint32 y = 2;
  let $y = message.y;
  if ($y !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, $y);
  }
}

export function decodePoint(binary: Uint8Array): Point {
  return _decodePoint(wrapByteBuffer(binary));
}

function _decodePoint(bb: ByteBuffer): Point {
  let message: Point = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 x = 1;
      case 1: {
        message.x = readVarint32(bb) >>> 0;
        break;
      }

      // optional uint32 y = 2;
      case 2: {
        message.y = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Report {
  pieces?: number;
  loss?: boolean;
  ping?: number;
  waited_ms?: number;
}

export function encodeReport(message: Report): Uint8Array {
  let bb = popByteBuffer();
  _encodeReport(message, bb);
  return toUint8Array(bb);
}

function _encodeReport(message: Report, bb: ByteBuffer): void {
  // optional uint32 pieces = 1;
  let $pieces = message.pieces;
  if ($pieces !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $pieces);
  }

  // optional bool loss = 2;
  let $loss = message.loss;
  if ($loss !== undefined) {
    writeVarint32(bb, 16);
    writeByte(bb, $loss ? 1 : 0);
  }

  // optional uint32 ping = 3;
  let $ping = message.ping;
  if ($ping !== undefined) {
    writeVarint32(bb, 24);
    writeVarint32(bb, $ping);
  }

  // optional uint32 waited_ms = 4;
  let $waited_ms = message.waited_ms;
  if ($waited_ms !== undefined) {
    writeVarint32(bb, 32);
    writeVarint32(bb, $waited_ms);
  }
}

export function decodeReport(binary: Uint8Array): Report {
  return _decodeReport(wrapByteBuffer(binary));
}

function _decodeReport(bb: ByteBuffer): Report {
  let message: Report = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 pieces = 1;
      case 1: {
        message.pieces = readVarint32(bb) >>> 0;
        break;
      }

      // optional bool loss = 2;
      case 2: {
        message.loss = !!readByte(bb);
        break;
      }

      // optional uint32 ping = 3;
      case 3: {
        message.ping = readVarint32(bb) >>> 0;
        break;
      }

      // optional uint32 waited_ms = 4;
      case 4: {
        message.waited_ms = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Heartbeat {
  ping?: number;
  game_time_ms?: number;
}

export function encodeHeartbeat(message: Heartbeat): Uint8Array {
  let bb = popByteBuffer();
  _encodeHeartbeat(message, bb);
  return toUint8Array(bb);
}

function _encodeHeartbeat(message: Heartbeat, bb: ByteBuffer): void {
  // optional uint32 ping = 1;
  let $ping = message.ping;
  if ($ping !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $ping);
  }

  // optional uint32 game_time_ms = 2;
  let $game_time_ms = message.game_time_ms;
  if ($game_time_ms !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, $game_time_ms);
  }
}

export function decodeHeartbeat(binary: Uint8Array): Heartbeat {
  return _decodeHeartbeat(wrapByteBuffer(binary));
}

function _decodeHeartbeat(bb: ByteBuffer): Heartbeat {
  let message: Heartbeat = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 ping = 1;
      case 1: {
        message.ping = readVarint32(bb) >>> 0;
        break;
      }

      // optional uint32 game_time_ms = 2;
      case 2: {
        message.game_time_ms = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Reset {
  cache_list?: Uint8Array;
}

export function encodeReset(message: Reset): Uint8Array {
  let bb = popByteBuffer();
  _encodeReset(message, bb);
  return toUint8Array(bb);
}

function _encodeReset(message: Reset, bb: ByteBuffer): void {
  // optional bytes cache_list = 1;
  let $cache_list = message.cache_list;
  if ($cache_list !== undefined) {
    writeVarint32(bb, 10);
    writeVarint32(bb, $cache_list.length), writeBytes(bb, $cache_list);
  }
}

export function decodeReset(binary: Uint8Array): Reset {
  return _decodeReset(wrapByteBuffer(binary));
}

function _decodeReset(bb: ByteBuffer): Reset {
  let message: Reset = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional bytes cache_list = 1;
      case 1: {
        message.cache_list = readBytes(bb, readVarint32(bb));
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface DataSaver {
  bytes_per_second?: number;
}

export function encodeDataSaver(message: DataSaver): Uint8Array {
  let bb = popByteBuffer();
  _encodeDataSaver(message, bb);
  return toUint8Array(bb);
}

function _encodeDataSaver(message: DataSaver, bb: ByteBuffer): void {
  // optional uint32 bytes_per_second = 1;
  let $bytes_per_second = message.bytes_per_second;
  if ($bytes_per_second !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $bytes_per_second);
  }
}

export function decodeDataSaver(binary: Uint8Array): DataSaver {
  return _decodeDataSaver(wrapByteBuffer(binary));
}

function _decodeDataSaver(bb: ByteBuffer): DataSaver {
  let message: DataSaver = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 bytes_per_second = 1;
      case 1: {
        message.bytes_per_second = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Quit {
}

export function encodeQuit(message: Quit): Uint8Array {
  let bb = popByteBuffer();
  _encodeQuit(message, bb);
  return toUint8Array(bb);
}

function _encodeQuit(message: Quit, bb: ByteBuffer): void {
}

export function decodeQuit(binary: Uint8Array): Quit {
  return _decodeQuit(wrapByteBuffer(binary));
}

function _decodeQuit(bb: ByteBuffer): Quit {
  let message: Quit = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Restart {
}

export function encodeRestart(message: Restart): Uint8Array {
  let bb = popByteBuffer();
  _encodeRestart(message, bb);
  return toUint8Array(bb);
}

function _encodeRestart(message: Restart, bb: ByteBuffer): void {
}

export function decodeRestart(binary: Uint8Array): Restart {
  return _decodeRestart(wrapByteBuffer(binary));
}

function _decodeRestart(bb: ByteBuffer): Restart {
  let message: Restart = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Slot {
  number?: number;
}

export function encodeSlot(message: Slot): Uint8Array {
  let bb = popByteBuffer();
  _encodeSlot(message, bb);
  return toUint8Array(bb);
}

function _encodeSlot(message: Slot, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }
}

export function decodeSlot(binary: Uint8Array): Slot {
  return _decodeSlot(wrapByteBuffer(binary));
}

function _decodeSlot(bb: ByteBuffer): Slot {
  let message: Slot = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Frame {
  data?: Uint8Array;
  input?: number;
}

export function encodeFrame(message: Frame): Uint8Array {
  let bb = popByteBuffer();
  _encodeFrame(message, bb);
  return toUint8Array(bb);
}

function _encodeFrame(message: Frame, bb: ByteBuffer): void {
  // optional bytes data = 1;
  let $data = message.data;
  if ($data !== undefined) {
    writeVarint32(bb, 10);
    writeVarint32(bb, $data.length), writeBytes(bb, $data);
  }

  // optional uint32 input = 2;
  let $input = message.input;
  if ($input !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, $input);
  }
}

export function decodeFrame(binary: Uint8Array): Frame {
  return _decodeFrame(wrapByteBuffer(binary));
}

function _decodeFrame(bb: ByteBuffer): Frame {
  let message: Frame = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional bytes data = 1;
      case 1: {
        message.data = readBytes(bb, readVarint32(bb));
        break;
      }

      // optional uint32 input = 2;
      case 2: {
        message.input = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Clip {
  digest?: Uint8Array;
  size?: number;
  data?: Uint8Array;
}

export function encodeClip(message: Clip): Uint8Array {
  let bb = popByteBuffer();
  _encodeClip(message, bb);
  return toUint8Array(bb);
}

function _encodeClip(message: Clip, bb: ByteBuffer): void {
  // optional bytes digest = 1;
  let $digest = message.digest;
  if ($digest !== undefined) {
    writeVarint32(bb, 10);
    writeVarint32(bb, $digest.length), writeBytes(bb, $digest);
  }

  // optional uint32 size = 2;
  let $size = message.size;
  if ($size !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, $size);
  }

  // optional bytes data = 3;
  let $data = message.data;
  if ($data !== undefined) {
    writeVarint32(bb, 26);
    writeVarint32(bb, $data.length), writeBytes(bb, $data);
  }
}

export function decodeClip(binary: Uint8Array): Clip {
  return _decodeClip(wrapByteBuffer(binary));
}

function _decodeClip(bb: ByteBuffer): Clip {
  let message: Clip = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional bytes digest = 1;
      case 1: {
        message.digest = readBytes(bb, readVarint32(bb));
        break;
      }

      // optional uint32 size = 2;
      case 2: {
        message.size = readVarint32(bb) >>> 0;
        break;
      }

      // optional bytes data = 3;
      case 3: {
        message.data = readBytes(bb, readVarint32(bb));
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Sound {
  channel?: number;
  digest?: Uint8Array;
  loop?: boolean;
  offset_ms?: number;
}

export function encodeSound(message: Sound): Uint8Array {
  let bb = popByteBuffer();
  _encodeSound(message, bb);
  return toUint8Array(bb);
}

function _encodeSound(message: Sound, bb: ByteBuffer): void {
  // optional uint32 channel = 1;
  let $channel = message.channel;
  if ($channel !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $channel);
  }

  // optional bytes digest = 2;
  let $digest = message.digest;
  if ($digest !== undefined) {
    writeVarint32(bb, 18);
    writeVarint32(bb, $digest.length), writeBytes(bb, $digest);
  }

  // optional bool loop = 3;
  let $loop = message.loop;
  if ($loop !== undefined) {
    writeVarint32(bb, 24);
    writeByte(bb, $loop ? 1 : 0);
  }

  // optional uint32 offset_ms = 4;
  let $offset_ms = message.offset_ms;
  if ($offset_ms !== undefined) {
    writeVarint32(bb, 32);
    writeVarint32(bb, $offset_ms);
  }
}

export function decodeSound(binary: Uint8Array): Sound {
  return _decodeSound(wrapByteBuffer(binary));
}

function _decodeSound(bb: ByteBuffer): Sound {
  let message: Sound = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 channel = 1;
      case 1: {
        message.channel = readVarint32(bb) >>> 0;
        break;
      }

      // optional bytes digest = 2;
      case 2: {
        message.digest = readBytes(bb, readVarint32(bb));
        break;
      }

      // optional bool loop = 3;
      case 3: {
        message.loop = !!readByte(bb);
        break;
      }

      // optional uint32 offset_ms = 4;
      case 4: {
        message.offset_ms = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface SoundStream {
}

export function encodeSoundStream(message: SoundStream): Uint8Array {
  let bb = popByteBuffer();
  _encodeSoundStream(message, bb);
  return toUint8Array(bb);
}

function _encodeSoundStream(message: SoundStream, bb: ByteBuffer): void {
}

export function decodeSoundStream(binary: Uint8Array): SoundStream {
  return _decodeSoundStream(wrapByteBuffer(binary));
}

function _decodeSoundStream(bb: ByteBuffer): SoundStream {
  let message: SoundStream = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Track {
  sdp?: string;
}

export function encodeTrack(message: Track): Uint8Array {
  let bb = popByteBuffer();
  _encodeTrack(message, bb);
  return toUint8Array(bb);
}

function _encodeTrack(message: Track, bb: ByteBuffer): void {
  // optional string sdp = 1;
  let $sdp = message.sdp;
  if ($sdp !== undefined) {
    writeVarint32(bb, 10);
    writeString(bb, $sdp);
  }
}

export function decodeTrack(binary: Uint8Array): Track {
  return _decodeTrack(wrapByteBuffer(binary));
}

function _decodeTrack(bb: ByteBuffer): Track {
  let message: Track = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional string sdp = 1;
      case 1: {
        message.sdp = readString(bb, readVarint32(bb));
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Listen {
  path?: SoundPath;
}

export function encodeListen(message: Listen): Uint8Array {
  let bb = popByteBuffer();
  _encodeListen(message, bb);
  return toUint8Array(bb);
}

function _encodeListen(message: Listen, bb: ByteBuffer): void {
  // optional SoundPath path = 1;
  let $path = message.path;
  if ($path !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, encodeSoundPath[$path]);
  }
}

export function decodeListen(binary: Uint8Array): Listen {
  return _decodeListen(wrapByteBuffer(binary));
}

function _decodeListen(bb: ByteBuffer): Listen {
  let message: Listen = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional SoundPath path = 1;
      case 1: {
        message.path = decodeSoundPath[readVarint32(bb)];
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Samples {
  adpcm?: Uint8Array;
  rate?: number;
  time_ms?: number;
}

export function encodeSamples(message: Samples): Uint8Array {
  let bb = popByteBuffer();
  _encodeSamples(message, bb);
  return toUint8Array(bb);
}

function _encodeSamples(message: Samples, bb: ByteBuffer): void {
  // optional bytes adpcm = 1;
  let $adpcm = message.adpcm;
  if ($adpcm !== undefined) {
    writeVarint32(bb, 10);
    writeVarint32(bb, $adpcm.length), writeBytes(bb, $adpcm);
  }

  // optional uint32 rate = 2;
  let $rate = message.rate;
  if ($rate !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, $rate);
  }

  // optional uint32 time_ms = 3;
  let $time_ms = message.time_ms;
  if ($time_ms !== undefined) {
    writeVarint32(bb, 24);
    writeVarint32(bb, $time_ms);
  }
}

export function decodeSamples(binary: Uint8Array): Samples {
  return _decodeSamples(wrapByteBuffer(binary));
}

function _decodeSamples(bb: ByteBuffer): Samples {
  let message: Samples = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional bytes adpcm = 1;
      case 1: {
        message.adpcm = readBytes(bb, readVarint32(bb));
        break;
      }

      // optional uint32 rate = 2;
      case 2: {
        message.rate = readVarint32(bb) >>> 0;
        break;
      }

      // optional uint32 time_ms = 3;
      case 3: {
        message.time_ms = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Volume {
  percent?: number;
}

export function encodeVolume(message: Volume): Uint8Array {
  let bb = popByteBuffer();
  _encodeVolume(message, bb);
  return toUint8Array(bb);
}

function _encodeVolume(message: Volume, bb: ByteBuffer): void {
  // optional uint32 percent = 1;
  let $percent = message.percent;
  if ($percent !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $percent);
  }
}

export function decodeVolume(binary: Uint8Array): Volume {
  return _decodeVolume(wrapByteBuffer(binary));
}

function _decodeVolume(bb: ByteBuffer): Volume {
  let message: Volume = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 percent = 1;
      case 1: {
        message.percent = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Vibration {
  ms?: number;
}

export function encodeVibration(message: Vibration): Uint8Array {
  let bb = popByteBuffer();
  _encodeVibration(message, bb);
  return toUint8Array(bb);
}

function _encodeVibration(message: Vibration, bb: ByteBuffer): void {
  // optional uint32 ms = 1;
  let $ms = message.ms;
  if ($ms !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $ms);
  }
}

export function decodeVibration(binary: Uint8Array): Vibration {
  return _decodeVibration(wrapByteBuffer(binary));
}

function _decodeVibration(bb: ByteBuffer): Vibration {
  let message: Vibration = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 ms = 1;
      case 1: {
        message.ms = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Prompt {
  id?: number;
  kind?: PromptKind;
  title?: string;
  text?: string;
  items?: string[];
  can_accept?: boolean;
  can_cancel?: boolean;
  max_length?: number;
}

export function encodePrompt(message: Prompt): Uint8Array {
  let bb = popByteBuffer();
  _encodePrompt(message, bb);
  return toUint8Array(bb);
}

function _encodePrompt(message: Prompt, bb: ByteBuffer): void {
  // optional uint32 id = 1;
  let $id = message.id;
  if ($id !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $id);
  }

  // optional PromptKind kind = 2;
  let $kind = message.kind;
  if ($kind !== undefined) {
    writeVarint32(bb, 16);
    writeVarint32(bb, encodePromptKind[$kind]);
  }

  // optional string title = 3;
  let $title = message.title;
  if ($title !== undefined) {
    writeVarint32(bb, 26);
    writeString(bb, $title);
  }

  // optional string text = 4;
  let $text = message.text;
  if ($text !== undefined) {
    writeVarint32(bb, 34);
    writeString(bb, $text);
  }

  // repeated string items = 5;
  let array$items = message.items;
  if (array$items !== undefined) {
    for (let value of array$items) {
      writeVarint32(bb, 42);
      writeString(bb, value);
    }
  }

  // optional bool can_accept = 6;
  let $can_accept = message.can_accept;
  if ($can_accept !== undefined) {
    writeVarint32(bb, 48);
    writeByte(bb, $can_accept ? 1 : 0);
  }

  // optional bool can_cancel = 7;
  let $can_cancel = message.can_cancel;
  if ($can_cancel !== undefined) {
    writeVarint32(bb, 56);
    writeByte(bb, $can_cancel ? 1 : 0);
  }

  // optional uint32 max_length = 8;
  let $max_length = message.max_length;
  if ($max_length !== undefined) {
    writeVarint32(bb, 64);
    writeVarint32(bb, $max_length);
  }
}

export function decodePrompt(binary: Uint8Array): Prompt {
  return _decodePrompt(wrapByteBuffer(binary));
}

function _decodePrompt(bb: ByteBuffer): Prompt {
  let message: Prompt = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 id = 1;
      case 1: {
        message.id = readVarint32(bb) >>> 0;
        break;
      }

      // optional PromptKind kind = 2;
      case 2: {
        message.kind = decodePromptKind[readVarint32(bb)];
        break;
      }

      // optional string title = 3;
      case 3: {
        message.title = readString(bb, readVarint32(bb));
        break;
      }

      // optional string text = 4;
      case 4: {
        message.text = readString(bb, readVarint32(bb));
        break;
      }

      // repeated string items = 5;
      case 5: {
        let values = message.items || (message.items = []);
        values.push(readString(bb, readVarint32(bb)));
        break;
      }

      // optional bool can_accept = 6;
      case 6: {
        message.can_accept = !!readByte(bb);
        break;
      }

      // optional bool can_cancel = 7;
      case 7: {
        message.can_cancel = !!readByte(bb);
        break;
      }

      // optional uint32 max_length = 8;
      case 8: {
        message.max_length = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Answer {
  prompt?: number;
  accepted?: boolean;
  item?: number;
  text?: string;
}

export function encodeAnswer(message: Answer): Uint8Array {
  let bb = popByteBuffer();
  _encodeAnswer(message, bb);
  return toUint8Array(bb);
}

function _encodeAnswer(message: Answer, bb: ByteBuffer): void {
  // optional uint32 prompt = 1;
  let $prompt = message.prompt;
  if ($prompt !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $prompt);
  }

  // optional bool accepted = 2;
  let $accepted = message.accepted;
  if ($accepted !== undefined) {
    writeVarint32(bb, 16);
    writeByte(bb, $accepted ? 1 : 0);
  }

  // optional uint32 item = 3;
  let $item = message.item;
  if ($item !== undefined) {
    writeVarint32(bb, 24);
    writeVarint32(bb, $item);
  }

  // optional string text = 4;
  let $text = message.text;
  if ($text !== undefined) {
    writeVarint32(bb, 34);
    writeString(bb, $text);
  }
}

export function decodeAnswer(binary: Uint8Array): Answer {
  return _decodeAnswer(wrapByteBuffer(binary));
}

function _decodeAnswer(bb: ByteBuffer): Answer {
  let message: Answer = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 prompt = 1;
      case 1: {
        message.prompt = readVarint32(bb) >>> 0;
        break;
      }

      // optional bool accepted = 2;
      case 2: {
        message.accepted = !!readByte(bb);
        break;
      }

      // optional uint32 item = 3;
      case 3: {
        message.item = readVarint32(bb) >>> 0;
        break;
      }

      // optional string text = 4;
      case 4: {
        message.text = readString(bb, readVarint32(bb));
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Checkout {
  number?: number;
  purchase?: string;
  registration?: boolean;
  title?: string;
  text?: string;
  unreachable?: boolean;
}

export function encodeCheckout(message: Checkout): Uint8Array {
  let bb = popByteBuffer();
  _encodeCheckout(message, bb);
  return toUint8Array(bb);
}

function _encodeCheckout(message: Checkout, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }

  // optional string purchase = 2;
  let $purchase = message.purchase;
  if ($purchase !== undefined) {
    writeVarint32(bb, 18);
    writeString(bb, $purchase);
  }

  // optional bool registration = 3;
  let $registration = message.registration;
  if ($registration !== undefined) {
    writeVarint32(bb, 24);
    writeByte(bb, $registration ? 1 : 0);
  }

  // optional string title = 4;
  let $title = message.title;
  if ($title !== undefined) {
    writeVarint32(bb, 34);
    writeString(bb, $title);
  }

  // optional string text = 5;
  let $text = message.text;
  if ($text !== undefined) {
    writeVarint32(bb, 42);
    writeString(bb, $text);
  }

  // optional bool unreachable = 6;
  let $unreachable = message.unreachable;
  if ($unreachable !== undefined) {
    writeVarint32(bb, 48);
    writeByte(bb, $unreachable ? 1 : 0);
  }
}

export function decodeCheckout(binary: Uint8Array): Checkout {
  return _decodeCheckout(wrapByteBuffer(binary));
}

function _decodeCheckout(bb: ByteBuffer): Checkout {
  let message: Checkout = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      // optional string purchase = 2;
      case 2: {
        message.purchase = readString(bb, readVarint32(bb));
        break;
      }

      // optional bool registration = 3;
      case 3: {
        message.registration = !!readByte(bb);
        break;
      }

      // optional string title = 4;
      case 4: {
        message.title = readString(bb, readVarint32(bb));
        break;
      }

      // optional string text = 5;
      case 5: {
        message.text = readString(bb, readVarint32(bb));
        break;
      }

      // optional bool unreachable = 6;
      case 6: {
        message.unreachable = !!readByte(bb);
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface CheckoutAnswer {
  number?: number;
}

export function encodeCheckoutAnswer(message: CheckoutAnswer): Uint8Array {
  let bb = popByteBuffer();
  _encodeCheckoutAnswer(message, bb);
  return toUint8Array(bb);
}

function _encodeCheckoutAnswer(message: CheckoutAnswer, bb: ByteBuffer): void {
  // optional uint32 number = 1;
  let $number = message.number;
  if ($number !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, $number);
  }
}

export function decodeCheckoutAnswer(binary: Uint8Array): CheckoutAnswer {
  return _decodeCheckoutAnswer(wrapByteBuffer(binary));
}

function _decodeCheckoutAnswer(bb: ByteBuffer): CheckoutAnswer {
  let message: CheckoutAnswer = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional uint32 number = 1;
      case 1: {
        message.number = readVarint32(bb) >>> 0;
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface RefuseCharges {
  on?: boolean;
}

export function encodeRefuseCharges(message: RefuseCharges): Uint8Array {
  let bb = popByteBuffer();
  _encodeRefuseCharges(message, bb);
  return toUint8Array(bb);
}

function _encodeRefuseCharges(message: RefuseCharges, bb: ByteBuffer): void {
  // optional bool on = 1;
  let $on = message.on;
  if ($on !== undefined) {
    writeVarint32(bb, 8);
    writeByte(bb, $on ? 1 : 0);
  }
}

export function decodeRefuseCharges(binary: Uint8Array): RefuseCharges {
  return _decodeRefuseCharges(wrapByteBuffer(binary));
}

function _decodeRefuseCharges(bb: ByteBuffer): RefuseCharges {
  let message: RefuseCharges = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional bool on = 1;
      case 1: {
        message.on = !!readByte(bb);
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Notice {
  kind?: NoticeKind;
}

export function encodeNotice(message: Notice): Uint8Array {
  let bb = popByteBuffer();
  _encodeNotice(message, bb);
  return toUint8Array(bb);
}

function _encodeNotice(message: Notice, bb: ByteBuffer): void {
  // optional NoticeKind kind = 1;
  let $kind = message.kind;
  if ($kind !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, encodeNoticeKind[$kind]);
  }
}

export function decodeNotice(binary: Uint8Array): Notice {
  return _decodeNotice(wrapByteBuffer(binary));
}

function _decodeNotice(bb: ByteBuffer): Notice {
  let message: Notice = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional NoticeKind kind = 1;
      case 1: {
        message.kind = decodeNoticeKind[readVarint32(bb)];
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Move {
}

export function encodeMove(message: Move): Uint8Array {
  let bb = popByteBuffer();
  _encodeMove(message, bb);
  return toUint8Array(bb);
}

function _encodeMove(message: Move, bb: ByteBuffer): void {
}

export function decodeMove(binary: Uint8Array): Move {
  return _decodeMove(wrapByteBuffer(binary));
}

function _decodeMove(bb: ByteBuffer): Move {
  let message: Move = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Pad {
  layout?: PadLayout;
}

export function encodePad(message: Pad): Uint8Array {
  let bb = popByteBuffer();
  _encodePad(message, bb);
  return toUint8Array(bb);
}

function _encodePad(message: Pad, bb: ByteBuffer): void {
  // optional PadLayout layout = 1;
  let $layout = message.layout;
  if ($layout !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, encodePadLayout[$layout]);
  }
}

export function decodePad(binary: Uint8Array): Pad {
  return _decodePad(wrapByteBuffer(binary));
}

function _decodePad(bb: ByteBuffer): Pad {
  let message: Pad = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional PadLayout layout = 1;
      case 1: {
        message.layout = decodePadLayout[readVarint32(bb)];
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface End {
  reason?: EndReason;
  detail?: string;
  save?: NoticeKind;
}

export function encodeEnd(message: End): Uint8Array {
  let bb = popByteBuffer();
  _encodeEnd(message, bb);
  return toUint8Array(bb);
}

function _encodeEnd(message: End, bb: ByteBuffer): void {
  // optional EndReason reason = 1;
  let $reason = message.reason;
  if ($reason !== undefined) {
    writeVarint32(bb, 8);
    writeVarint32(bb, encodeEndReason[$reason]);
  }

  // optional string detail = 2;
  let $detail = message.detail;
  if ($detail !== undefined) {
    writeVarint32(bb, 18);
    writeString(bb, $detail);
  }

  // optional NoticeKind save = 3;
  let $save = message.save;
  if ($save !== undefined) {
    writeVarint32(bb, 24);
    writeVarint32(bb, encodeNoticeKind[$save]);
  }
}

export function decodeEnd(binary: Uint8Array): End {
  return _decodeEnd(wrapByteBuffer(binary));
}

function _decodeEnd(bb: ByteBuffer): End {
  let message: End = {} as any;

  end_of_message: while (!isAtEnd(bb)) {
    let tag = readVarint32(bb);

    switch (tag >>> 3) {
      case 0:
        break end_of_message;

      // optional EndReason reason = 1;
      case 1: {
        message.reason = decodeEndReason[readVarint32(bb)];
        break;
      }

      // optional string detail = 2;
      case 2: {
        message.detail = readString(bb, readVarint32(bb));
        break;
      }

      // optional NoticeKind save = 3;
      case 3: {
        message.save = decodeNoticeKind[readVarint32(bb)];
        break;
      }

      default:
        skipUnknownField(bb, tag & 7);
    }
  }

  return message;
}

export interface Long {
  low: number;
  high: number;
  unsigned: boolean;
}

interface ByteBuffer {
  bytes: Uint8Array;
  offset: number;
  limit: number;
}

function pushTemporaryLength(bb: ByteBuffer): number {
  let length = readVarint32(bb);
  let limit = bb.limit;
  bb.limit = bb.offset + length;
  return limit;
}

function skipUnknownField(bb: ByteBuffer, type: number): void {
  switch (type) {
    case 0: while (readByte(bb) & 0x80) { } break;
    case 2: skip(bb, readVarint32(bb)); break;
    case 5: skip(bb, 4); break;
    case 1: skip(bb, 8); break;
    default: throw new Error("Unimplemented type: " + type);
  }
}

function stringToLong(value: string): Long {
  return {
    low: value.charCodeAt(0) | (value.charCodeAt(1) << 16),
    high: value.charCodeAt(2) | (value.charCodeAt(3) << 16),
    unsigned: false,
  };
}

function longToString(value: Long): string {
  let low = value.low;
  let high = value.high;
  return String.fromCharCode(
    low & 0xFFFF,
    low >>> 16,
    high & 0xFFFF,
    high >>> 16);
}

// The code below was modified from https://github.com/protobufjs/bytebuffer.js
// which is under the Apache License 2.0.

let f32 = new Float32Array(1);
let f32_u8 = new Uint8Array(f32.buffer);

let f64 = new Float64Array(1);
let f64_u8 = new Uint8Array(f64.buffer);

function intToLong(value: number): Long {
  value |= 0;
  return {
    low: value,
    high: value >> 31,
    unsigned: value >= 0,
  };
}

let bbStack: ByteBuffer[] = [];

function popByteBuffer(): ByteBuffer {
  const bb = bbStack.pop();
  if (!bb) return { bytes: new Uint8Array(64), offset: 0, limit: 0 };
  bb.offset = bb.limit = 0;
  return bb;
}

function pushByteBuffer(bb: ByteBuffer): void {
  bbStack.push(bb);
}

function wrapByteBuffer(bytes: Uint8Array): ByteBuffer {
  return { bytes, offset: 0, limit: bytes.length };
}

function toUint8Array(bb: ByteBuffer): Uint8Array {
  let bytes = bb.bytes;
  let limit = bb.limit;
  return bytes.length === limit ? bytes : bytes.subarray(0, limit);
}

function skip(bb: ByteBuffer, offset: number): void {
  if (bb.offset + offset > bb.limit) {
    throw new Error('Skip past limit');
  }
  bb.offset += offset;
}

function isAtEnd(bb: ByteBuffer): boolean {
  return bb.offset >= bb.limit;
}

function grow(bb: ByteBuffer, count: number): number {
  let bytes = bb.bytes;
  let offset = bb.offset;
  let limit = bb.limit;
  let finalOffset = offset + count;
  if (finalOffset > bytes.length) {
    let newBytes = new Uint8Array(finalOffset * 2);
    newBytes.set(bytes);
    bb.bytes = newBytes;
  }
  bb.offset = finalOffset;
  if (finalOffset > limit) {
    bb.limit = finalOffset;
  }
  return offset;
}

function advance(bb: ByteBuffer, count: number): number {
  let offset = bb.offset;
  if (offset + count > bb.limit) {
    throw new Error('Read past limit');
  }
  bb.offset += count;
  return offset;
}

function readBytes(bb: ByteBuffer, count: number): Uint8Array {
  let offset = advance(bb, count);
  return bb.bytes.subarray(offset, offset + count);
}

function writeBytes(bb: ByteBuffer, buffer: Uint8Array): void {
  let offset = grow(bb, buffer.length);
  bb.bytes.set(buffer, offset);
}

function readString(bb: ByteBuffer, count: number): string {
  // Sadly a hand-coded UTF8 decoder is much faster than subarray+TextDecoder in V8
  let offset = advance(bb, count);
  let fromCharCode = String.fromCharCode;
  let bytes = bb.bytes;
  let invalid = '\uFFFD';
  let text = '';

  for (let i = 0; i < count; i++) {
    let c1 = bytes[i + offset], c2: number, c3: number, c4: number, c: number;

    // 1 byte
    if ((c1 & 0x80) === 0) {
      text += fromCharCode(c1);
    }

    // 2 bytes
    else if ((c1 & 0xE0) === 0xC0) {
      if (i + 1 >= count) text += invalid;
      else {
        c2 = bytes[i + offset + 1];
        if ((c2 & 0xC0) !== 0x80) text += invalid;
        else {
          c = ((c1 & 0x1F) << 6) | (c2 & 0x3F);
          if (c < 0x80) text += invalid;
          else {
            text += fromCharCode(c);
            i++;
          }
        }
      }
    }

    // 3 bytes
    else if ((c1 & 0xF0) == 0xE0) {
      if (i + 2 >= count) text += invalid;
      else {
        c2 = bytes[i + offset + 1];
        c3 = bytes[i + offset + 2];
        if (((c2 | (c3 << 8)) & 0xC0C0) !== 0x8080) text += invalid;
        else {
          c = ((c1 & 0x0F) << 12) | ((c2 & 0x3F) << 6) | (c3 & 0x3F);
          if (c < 0x0800 || (c >= 0xD800 && c <= 0xDFFF)) text += invalid;
          else {
            text += fromCharCode(c);
            i += 2;
          }
        }
      }
    }

    // 4 bytes
    else if ((c1 & 0xF8) == 0xF0) {
      if (i + 3 >= count) text += invalid;
      else {
        c2 = bytes[i + offset + 1];
        c3 = bytes[i + offset + 2];
        c4 = bytes[i + offset + 3];
        if (((c2 | (c3 << 8) | (c4 << 16)) & 0xC0C0C0) !== 0x808080) text += invalid;
        else {
          c = ((c1 & 0x07) << 0x12) | ((c2 & 0x3F) << 0x0C) | ((c3 & 0x3F) << 0x06) | (c4 & 0x3F);
          if (c < 0x10000 || c > 0x10FFFF) text += invalid;
          else {
            c -= 0x10000;
            text += fromCharCode((c >> 10) + 0xD800, (c & 0x3FF) + 0xDC00);
            i += 3;
          }
        }
      }
    }

    else text += invalid;
  }

  return text;
}

function writeString(bb: ByteBuffer, text: string): void {
  // Sadly a hand-coded UTF8 encoder is much faster than TextEncoder+set in V8
  let n = text.length;
  let byteCount = 0;

  // Write the byte count first
  for (let i = 0; i < n; i++) {
    let c = text.charCodeAt(i);
    if (c >= 0xD800 && c <= 0xDBFF && i + 1 < n) {
      c = (c << 10) + text.charCodeAt(++i) - 0x35FDC00;
    }
    byteCount += c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
  }
  writeVarint32(bb, byteCount);

  let offset = grow(bb, byteCount);
  let bytes = bb.bytes;

  // Then write the bytes
  for (let i = 0; i < n; i++) {
    let c = text.charCodeAt(i);
    if (c >= 0xD800 && c <= 0xDBFF && i + 1 < n) {
      c = (c << 10) + text.charCodeAt(++i) - 0x35FDC00;
    }
    if (c < 0x80) {
      bytes[offset++] = c;
    } else {
      if (c < 0x800) {
        bytes[offset++] = ((c >> 6) & 0x1F) | 0xC0;
      } else {
        if (c < 0x10000) {
          bytes[offset++] = ((c >> 12) & 0x0F) | 0xE0;
        } else {
          bytes[offset++] = ((c >> 18) & 0x07) | 0xF0;
          bytes[offset++] = ((c >> 12) & 0x3F) | 0x80;
        }
        bytes[offset++] = ((c >> 6) & 0x3F) | 0x80;
      }
      bytes[offset++] = (c & 0x3F) | 0x80;
    }
  }
}

function writeByteBuffer(bb: ByteBuffer, buffer: ByteBuffer): void {
  let offset = grow(bb, buffer.limit);
  let from = bb.bytes;
  let to = buffer.bytes;

  // This for loop is much faster than subarray+set on V8
  for (let i = 0, n = buffer.limit; i < n; i++) {
    from[i + offset] = to[i];
  }
}

function readByte(bb: ByteBuffer): number {
  return bb.bytes[advance(bb, 1)];
}

function writeByte(bb: ByteBuffer, value: number): void {
  let offset = grow(bb, 1);
  bb.bytes[offset] = value;
}

function readFloat(bb: ByteBuffer): number {
  let offset = advance(bb, 4);
  let bytes = bb.bytes;

  // Manual copying is much faster than subarray+set in V8
  f32_u8[0] = bytes[offset++];
  f32_u8[1] = bytes[offset++];
  f32_u8[2] = bytes[offset++];
  f32_u8[3] = bytes[offset++];
  return f32[0];
}

function writeFloat(bb: ByteBuffer, value: number): void {
  let offset = grow(bb, 4);
  let bytes = bb.bytes;
  f32[0] = value;

  // Manual copying is much faster than subarray+set in V8
  bytes[offset++] = f32_u8[0];
  bytes[offset++] = f32_u8[1];
  bytes[offset++] = f32_u8[2];
  bytes[offset++] = f32_u8[3];
}

function readDouble(bb: ByteBuffer): number {
  let offset = advance(bb, 8);
  let bytes = bb.bytes;

  // Manual copying is much faster than subarray+set in V8
  f64_u8[0] = bytes[offset++];
  f64_u8[1] = bytes[offset++];
  f64_u8[2] = bytes[offset++];
  f64_u8[3] = bytes[offset++];
  f64_u8[4] = bytes[offset++];
  f64_u8[5] = bytes[offset++];
  f64_u8[6] = bytes[offset++];
  f64_u8[7] = bytes[offset++];
  return f64[0];
}

function writeDouble(bb: ByteBuffer, value: number): void {
  let offset = grow(bb, 8);
  let bytes = bb.bytes;
  f64[0] = value;

  // Manual copying is much faster than subarray+set in V8
  bytes[offset++] = f64_u8[0];
  bytes[offset++] = f64_u8[1];
  bytes[offset++] = f64_u8[2];
  bytes[offset++] = f64_u8[3];
  bytes[offset++] = f64_u8[4];
  bytes[offset++] = f64_u8[5];
  bytes[offset++] = f64_u8[6];
  bytes[offset++] = f64_u8[7];
}

function readInt32(bb: ByteBuffer): number {
  let offset = advance(bb, 4);
  let bytes = bb.bytes;
  return (
    bytes[offset] |
    (bytes[offset + 1] << 8) |
    (bytes[offset + 2] << 16) |
    (bytes[offset + 3] << 24)
  );
}

function writeInt32(bb: ByteBuffer, value: number): void {
  let offset = grow(bb, 4);
  let bytes = bb.bytes;
  bytes[offset] = value;
  bytes[offset + 1] = value >> 8;
  bytes[offset + 2] = value >> 16;
  bytes[offset + 3] = value >> 24;
}

function readInt64(bb: ByteBuffer, unsigned: boolean): Long {
  return {
    low: readInt32(bb),
    high: readInt32(bb),
    unsigned,
  };
}

function writeInt64(bb: ByteBuffer, value: Long): void {
  writeInt32(bb, value.low);
  writeInt32(bb, value.high);
}

function readVarint32(bb: ByteBuffer): number {
  let c = 0;
  let value = 0;
  let b: number;
  do {
    b = readByte(bb);
    if (c < 32) value |= (b & 0x7F) << c;
    c += 7;
  } while (b & 0x80);
  return value;
}

function writeVarint32(bb: ByteBuffer, value: number): void {
  value >>>= 0;
  while (value >= 0x80) {
    writeByte(bb, (value & 0x7f) | 0x80);
    value >>>= 7;
  }
  writeByte(bb, value);
}

function readVarint64(bb: ByteBuffer, unsigned: boolean): Long {
  let part0 = 0;
  let part1 = 0;
  let part2 = 0;
  let b: number;

  b = readByte(bb); part0 = (b & 0x7F); if (b & 0x80) {
    b = readByte(bb); part0 |= (b & 0x7F) << 7; if (b & 0x80) {
      b = readByte(bb); part0 |= (b & 0x7F) << 14; if (b & 0x80) {
        b = readByte(bb); part0 |= (b & 0x7F) << 21; if (b & 0x80) {

          b = readByte(bb); part1 = (b & 0x7F); if (b & 0x80) {
            b = readByte(bb); part1 |= (b & 0x7F) << 7; if (b & 0x80) {
              b = readByte(bb); part1 |= (b & 0x7F) << 14; if (b & 0x80) {
                b = readByte(bb); part1 |= (b & 0x7F) << 21; if (b & 0x80) {

                  b = readByte(bb); part2 = (b & 0x7F); if (b & 0x80) {
                    b = readByte(bb); part2 |= (b & 0x7F) << 7;
                  }
                }
              }
            }
          }
        }
      }
    }
  }

  return {
    low: part0 | (part1 << 28),
    high: (part1 >>> 4) | (part2 << 24),
    unsigned,
  };
}

function writeVarint64(bb: ByteBuffer, value: Long): void {
  let part0 = value.low >>> 0;
  let part1 = ((value.low >>> 28) | (value.high << 4)) >>> 0;
  let part2 = value.high >>> 24;

  // ref: src/google/protobuf/io/coded_stream.cc
  let size =
    part2 === 0 ?
      part1 === 0 ?
        part0 < 1 << 14 ?
          part0 < 1 << 7 ? 1 : 2 :
          part0 < 1 << 21 ? 3 : 4 :
        part1 < 1 << 14 ?
          part1 < 1 << 7 ? 5 : 6 :
          part1 < 1 << 21 ? 7 : 8 :
      part2 < 1 << 7 ? 9 : 10;

  let offset = grow(bb, size);
  let bytes = bb.bytes;

  switch (size) {
    case 10: bytes[offset + 9] = (part2 >>> 7) & 0x01;
    case 9: bytes[offset + 8] = size !== 9 ? part2 | 0x80 : part2 & 0x7F;
    case 8: bytes[offset + 7] = size !== 8 ? (part1 >>> 21) | 0x80 : (part1 >>> 21) & 0x7F;
    case 7: bytes[offset + 6] = size !== 7 ? (part1 >>> 14) | 0x80 : (part1 >>> 14) & 0x7F;
    case 6: bytes[offset + 5] = size !== 6 ? (part1 >>> 7) | 0x80 : (part1 >>> 7) & 0x7F;
    case 5: bytes[offset + 4] = size !== 5 ? part1 | 0x80 : part1 & 0x7F;
    case 4: bytes[offset + 3] = size !== 4 ? (part0 >>> 21) | 0x80 : (part0 >>> 21) & 0x7F;
    case 3: bytes[offset + 2] = size !== 3 ? (part0 >>> 14) | 0x80 : (part0 >>> 14) & 0x7F;
    case 2: bytes[offset + 1] = size !== 2 ? (part0 >>> 7) | 0x80 : (part0 >>> 7) & 0x7F;
    case 1: bytes[offset] = size !== 1 ? part0 | 0x80 : part0 & 0x7F;
  }
}

function readVarint32ZigZag(bb: ByteBuffer): number {
  let value = readVarint32(bb);

  // ref: src/google/protobuf/wire_format_lite.h
  return (value >>> 1) ^ -(value & 1);
}

function writeVarint32ZigZag(bb: ByteBuffer, value: number): void {
  // ref: src/google/protobuf/wire_format_lite.h
  writeVarint32(bb, (value << 1) ^ (value >> 31));
}

function readVarint64ZigZag(bb: ByteBuffer): Long {
  let value = readVarint64(bb, /* unsigned */ false);
  let low = value.low;
  let high = value.high;
  let flip = -(low & 1);

  // ref: src/google/protobuf/wire_format_lite.h
  return {
    low: ((low >>> 1) | (high << 31)) ^ flip,
    high: (high >>> 1) ^ flip,
    unsigned: false,
  };
}

function writeVarint64ZigZag(bb: ByteBuffer, value: Long): void {
  let low = value.low;
  let high = value.high;
  let flip = high >> 31;

  // ref: src/google/protobuf/wire_format_lite.h
  writeVarint64(bb, {
    low: (low << 1) ^ flip,
    high: ((high << 1) | (low >>> 31)) ^ flip,
    unsigned: false,
  });
}
