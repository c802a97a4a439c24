// The queue of games to upload. It goes on while the operator looks at other views.

import { ApiError } from "../../api.ts";
import type { GameGroups, ListedFile, UploadedGame } from "../../gen/api.ts";
import { call } from "../api.ts";

const MAX_BYTES = 64 << 20;
const MAX_PARAMETERS_BYTES = 64 << 10;
const MAX_GAMELIST_BYTES = 16 << 20;
const START_BYTES = 512;
const MEDIA = /^(image|video|audio|text)\//;
const GAMELIST = /(^|\/)gamelist\.xml$/i;
const REFUSALS = ["bad_request", "bad_package", "too_large", "game_too_large", "harmful_version"];

export interface Dropped {
  path: string;
  file: File;
}

export interface Upload {
  /** The main file is first. */
  files: Dropped[];
  /** A refusal is the files' fault. After a failure, another try may work. */
  state: "waiting" | "sending" | "taken" | "refused" | "failed";
  hidden: boolean;
  /** What the operator has agreed to, as a query. */
  consent?: string;
  game?: UploadedGame;
  error?: unknown;
}

class Uploads {
  all: Upload[] = [];
  /** Whether games that are added from now on stay hidden from players. */
  hidden = false;
  onChange?: (upload: Upload) => void;
  private running = false;

  constructor() {
    addEventListener("beforeunload", (event) => this.running && event.preventDefault());
  }

  /** Returns how many games the files make up. */
  async add(files: Dropped[]): Promise<number> {
    const { hidden } = this;
    const added = (await grouped(files)).map((files): Upload => ({ files, hidden, state: "waiting" }));
    this.all = this.all.concat(added);
    if (!this.running) this.run();
    return added.length;
  }

  retry(again: Upload[]): void {
    for (const upload of again) {
      upload.state = "waiting";
      this.onChange?.(upload);
    }
    if (!this.running) this.run();
  }

  /** Forgets those that are done, and gives up on those that wait. */
  clear(): void {
    this.all = this.all.filter((upload) => upload.state === "sending");
  }

  private async run(): Promise<void> {
    const next = () => this.all.find((upload) => upload.state === "waiting");
    this.running = true;
    for (let upload = next(); upload; upload = next()) {
      upload.state = "sending";
      this.onChange?.(upload);
      try {
        const path = `admin/games?hidden=${upload.hidden}&${upload.consent ?? ""}`;
        upload.game = await call<UploadedGame>("POST", path, gameForm(upload.files));
        upload.state = "taken";
      } catch (error) {
        upload.error = error;
        upload.state = error instanceof ApiError && REFUSALS.includes(error.code) ? "refused" : "failed";
        if (error instanceof ApiError && error.code === "conflict") upload.consent = undefined;
      }
      this.onChange?.(upload);
    }
    this.running = false;
  }
}

export const uploads = new Uploads();

/** Asks the server which files make up which games. */
export async function grouped(files: Dropped[]): Promise<Dropped[][]> {
  const list = { files: await Promise.all(files.map(listed)) };
  const { games, gamelists } = await call<GameGroups>("POST", "admin/game-files", list);
  const byPath = new Map(files.map((dropped) => [dropped.path, dropped]));
  return games.map((paths) => {
    const entry = gamelists?.[paths[0] ?? ""];
    return paths.flatMap((path) =>
      entry && GAMELIST.test(path) ? { path, file: new File([entry], path) } : (byPath.get(path) ?? []),
    );
  });
}

/**
 * Parameter files and gamelists go with their bytes, since those say which files belong together.
 * Others go with their start, which tells a game under another suffix.
 */
async function listed({ path, file }: Dropped): Promise<ListedFile> {
  const limit = GAMELIST.test(path) ? MAX_GAMELIST_BYTES : /\.json$/i.test(path) ? MAX_PARAMETERS_BYTES : -1;
  if (limit < 0 ? MEDIA.test(file.type) : file.size > limit) return { path };
  const part = limit < 0 ? file.slice(0, START_BYTES) : file;
  // The upload tells of a file that cannot be read.
  const bytes = new Uint8Array(await part.arrayBuffer().catch(() => new ArrayBuffer(0)));
  return { path, content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

/** It refuses what is too large itself: a server that hangs up on an upload cannot say why. */
export function gameForm(files: Dropped[]): FormData {
  const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
  if (bytes > MAX_BYTES) throw new ApiError("game_too_large", "");
  const form = new FormData();
  for (const { path, file } of files) form.append("files", file, encodeURIComponent(path));
  return form;
}

export function chosen(file: File): Dropped {
  return { path: file.webkitRelativePath || file.name, file };
}

/** Call it during the drop event, after which the browser empties the transfer. */
export async function dropped(transfer: DataTransfer): Promise<Dropped[]> {
  const reads = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesBelow(entry);
    return file ? [chosen(file)] : [];
  });
  return (await Promise.all(reads)).flat();
}

async function filesBelow(entry: FileSystemEntry): Promise<Dropped[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  let found: Dropped[] = [];
  // A folder is read in batches, and an empty one is its end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return found;
    found = found.concat(...(await Promise.all(batch.map(filesBelow))));
  }
}
