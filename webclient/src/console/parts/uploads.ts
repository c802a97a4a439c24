// The queue of games to upload. It goes on while the operator looks at other views.

import { ApiError } from "../../api.ts";
import { call, type UploadedGame } from "../api.ts";
import { type Bundle, bundles, namesProgram } from "./bundles.ts";
import { zip } from "./zip.ts";

const MAX_BYTES = 64 << 20;

export interface Dropped {
  path: string;
  file: File;
}

export interface Upload extends Bundle<Dropped> {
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

  /** Returns how many games there were among the files. */
  async add(files: Dropped[]): Promise<number> {
    const named = await Promise.all(files.map(({ path, file }) => namesProgram(path, file)));
    const forPrograms = files.filter((_, index) => named[index]);
    const added = bundles(files, forPrograms).map((bundle): Upload => ({ ...bundle, state: "waiting" }));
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
        upload.game = await call<UploadedGame>("POST", "admin/games", await pack(upload));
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

/** It refuses what is too large itself: a server that hangs up on an upload cannot say why. */
export async function pack({ main, companions }: Bundle<Dropped>): Promise<File> {
  const files = [main, ...companions];
  if (files.reduce((sum, { file }) => sum + file.size, 0) > MAX_BYTES)
    throw new ApiError("game_too_large", "");
  if (companions.length === 0) return main.file;
  const folderLength = main.path.lastIndexOf("/") + 1;
  const archive = await zip(files.map(({ path, file }) => [path.slice(folderLength), file]));
  return new File([archive], `${main.file.name}.zip`);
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
