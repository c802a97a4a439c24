// Sorts dropped files into games, each with what is named after it: NAME.json, NAME/ and NAME.files/.

export interface Found {
  /** With forward slashes, from the file or folder that was dropped. */
  path: string;
}

export interface Bundle<F> {
  main: F;
  companions: F[];
}

const GAME = /\.(mrp|nes|gb|gbc|gba|apk)$/i;
const PARAMETERS = /\.json$/i;
const LITTER = /(^|\/)(\.|__MACOSX\/)/;
const MAX_PARAMETERS_BYTES = 1 << 20;

/**
 * In a folder, only games and zips count. A file that was given by itself is always tried.
 * A file of any type is a game beside one of `forPrograms`, the parameter files that name a program.
 */
export function bundles<F extends Found>(found: F[], forPrograms: Found[] = []): Bundle<F>[] {
  const files = found.filter(({ path }) => !LITTER.test(path)).sort((a, b) => a.path.localeCompare(b.path));
  const stem = ({ path }: Found) => path.toLowerCase().replace(/\.[^./]*$/, "");
  const programs = new Set(forPrograms.map(stem));
  const isGame = (file: F) =>
    GAME.test(file.path) || (programs.has(stem(file)) && !PARAMETERS.test(file.path));
  const companions = new Map<string, F[]>();
  for (const file of files) if (isGame(file)) companions.set(stem(file), []);

  const result: Bundle<F>[] = [];
  for (const file of files) {
    const owner = possibleOwners(file.path.toLowerCase()).find((stem) => companions.has(stem));
    if (owner !== undefined) companions.get(owner)?.push(file);
    else if (isGame(file)) result.push({ main: file, companions: companions.get(stem(file)) ?? [] });
    else if (/\.zip$/i.test(file.path) || !file.path.includes("/"))
      result.push({ main: file, companions: [] });
  }
  return result;
}

/** It does not parse the file, so that one with a mistake is sent all the same, and the mistake is told. */
export async function namesProgram(path: string, content: Blob): Promise<boolean> {
  if (!PARAMETERS.test(path) || content.size > MAX_PARAMETERS_BYTES) return false;
  const text = await content.text().catch(() => "");
  // Without its zeros, UTF-16 reads as ASCII.
  return /"program"\s*:\s*"\s*[^"\s]/i.test(text.replace(/\0/g, ""));
}

/** The paths, less their suffixes, of the games to which a file would belong, outermost first. */
function possibleOwners(path: string): string[] {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index).replace(/\.files$/, ""));
  return path.endsWith(".json") ? [...folders, path.slice(0, -".json".length)] : folders;
}
