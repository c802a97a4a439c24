// Sorts dropped files into games, each with what is named after it: NAME.json, NAME/ and NAME.files/.

export interface Found {
  /** With forward slashes, from the file or folder that was dropped. */
  path: string;
}

export interface Bundle<F> {
  main: F;
  companions: F[];
}

const GAME = /\.mrp$/i;
const LITTER = /(^|\/)(\.|__MACOSX\/)/;

/** In a folder, only games and zips count. A file that was given by itself is always tried. */
export function bundles<F extends Found>(found: F[]): Bundle<F>[] {
  const files = found.filter(({ path }) => !LITTER.test(path)).sort((a, b) => a.path.localeCompare(b.path));
  const stem = (file: F) => file.path.toLowerCase().replace(GAME, "");
  const companions = new Map<string, F[]>();
  for (const file of files) if (GAME.test(file.path)) companions.set(stem(file), []);

  const result: Bundle<F>[] = [];
  for (const file of files) {
    const owner = possibleOwners(file.path.toLowerCase()).find((stem) => companions.has(stem));
    if (owner !== undefined) companions.get(owner)?.push(file);
    else if (GAME.test(file.path)) result.push({ main: file, companions: companions.get(stem(file)) ?? [] });
    else if (/\.zip$/i.test(file.path) || !file.path.includes("/"))
      result.push({ main: file, companions: [] });
  }
  return result;
}

/** The paths, less .mrp, of the games to which a file would belong, outermost first. */
function possibleOwners(path: string): string[] {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index).replace(/\.files$/, ""));
  return path.endsWith(".json") ? [...folders, path.slice(0, -".json".length)] : folders;
}
