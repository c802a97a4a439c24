// Keeps one cache file for each game in IndexedDB. Each call has a connection of its own, because
// Safari closes those of a tab in the background.

const DATABASE = "tilecast-pictures";
const VERSION = 1;
/** From a game's id to its file, as an ArrayBuffer. */
const FILES = "files";
/** From a game's id to its Usage, which can be read without the files. */
const USAGE = "usage";
const MAX_TOTAL_BYTES = 24 << 20;

interface Usage {
  bytes: number;
  /** Higher for a game saved more recently. */
  turn: number;
}

export async function loadFile(game: string): Promise<Uint8Array | undefined> {
  const request = await transact("readonly", (files) => files.get(game));
  return request.result instanceof ArrayBuffer ? new Uint8Array(request.result) : undefined;
}

/** Stores a file, and drops those of the games least recently played to keep within the limit. */
export async function saveFile(game: string, file: Uint8Array<ArrayBuffer>): Promise<void> {
  try {
    await put(game, file);
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "QuotaExceededError")) throw error;
    // The browser allows less. The game being played matters most.
    await transact("readwrite", (files, usage) => [files.clear(), usage.clear()]);
    await put(game, file);
  }
}

function put(game: string, file: Uint8Array<ArrayBuffer>): Promise<void> {
  return transact("readwrite", (files, usage) => {
    const [games, records] = [usage.getAllKeys(), usage.getAll()];
    records.onsuccess = () => {
      const others = games.result
        .map((key, i) => ({ key, ...usageFrom(records.result[i]) }))
        .filter(({ key }) => key !== game)
        .sort((a, b) => b.turn - a.turn);
      let total = file.length;
      for (const { key, bytes } of others) {
        total += bytes;
        if (total > MAX_TOTAL_BYTES) {
          files.delete(key);
          usage.delete(key);
        }
      }
      files.put(file.buffer, game);
      usage.put({ bytes: file.length, turn: (others[0]?.turn ?? 0) + 1 } satisfies Usage, game);
    };
  });
}

/** A damaged record counts as the oldest, and too large to keep. */
function usageFrom(record: Partial<Usage> | null | undefined): Usage {
  const { bytes = Number.NaN, turn = Number.NaN } = record ?? {};
  return Number.isSafeInteger(bytes) && Number.isSafeInteger(turn) && Math.min(bytes, turn) >= 0
    ? { bytes, turn }
    : { bytes: Number.POSITIVE_INFINITY, turn: -1 };
}

/** Gives what `work` returned, once its requests are complete. */
async function transact<T>(
  mode: IDBTransactionMode,
  work: (files: IDBObjectStore, usage: IDBObjectStore) => T,
): Promise<T> {
  const database = await connect();
  try {
    const transaction = database.transaction([FILES, USAGE], mode);
    const result = work(transaction.objectStore(FILES), transaction.objectStore(USAGE));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(result);
      transaction.onabort = () => reject(transaction.error);
    });
  } finally {
    database.close();
  }
}

function connect(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(DATABASE, VERSION);
    request.onupgradeneeded = () => {
      request.result.createObjectStore(FILES);
      request.result.createObjectStore(USAGE);
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = (event) => {
      event.preventDefault();
      reject(request.error);
    };
  });
}
