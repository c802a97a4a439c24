// The queue of games to upload. It goes on while the operator looks at other views.

import { ApiError } from "../../api.ts";
import type { GameGroups, ListedFile, UploadedGame } from "../../gen/api.ts";
import { call } from "../api.ts";

const MAX_BYTES = 64 << 20;
const MAX_PARAMETERS_BYTES = 64 << 10;

export interface Dropped {
  path: string;
  file: File;
}

export interface Upload {
  /** The main file is first. */
  files: Dropped[];
  state: "waiting" | "sending" | "taken" | "refused";
  game?: UploadedGame;
  error?: unknown;
}

class Uploads {
  all: Upload[] = [];
  onChange?: (upload: Upload) => void;
  private running = false;

  constructor() {
    addEventListener("beforeunload", (event) => this.running && event.preventDefault());
  }

  /** Asks the server which files make up which games, and returns how many games there are. */
  async add(files: Dropped[]): Promise<number> {
    const list = { files: await Promise.all(files.map(listed)) };
    const { games } = await call<GameGroups>("POST", "admin/game-files", list);
    const byPath = new Map(files.map((dropped) => [dropped.path, dropped]));
    const added = games.map(
      (paths): Upload => ({ files: paths.flatMap((path) => byPath.get(path) ?? []), state: "waiting" }),
    );
    this.all = this.all.concat(added);
    if (!this.running) this.run();
    return added.length;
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
        upload.game = await call<UploadedGame>("POST", "admin/games", gameForm(upload.files));
        upload.state = "taken";
      } catch (error) {
        upload.error = error;
        upload.state = "refused";
      }
      this.onChange?.(upload);
    }
    this.running = false;
  }
}

export const uploads = new Uploads();

/** A parameter file goes with its bytes, since it may make a game of the file beside it. */
async function listed({ path, file }: Dropped): Promise<ListedFile> {
  if (!/\.json$/i.test(path) || file.size > MAX_PARAMETERS_BYTES) return { path };
  const bytes = new Uint8Array(await file.arrayBuffer());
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
