// The Memory Stick: a folder of the host's, copied into the core's own file system and back.
import fs from "node:fs";
import path from "node:path";

/** @typedef {import("./core.mjs").Files} Files */

export const CARD = "/ms0";
/** Emscripten's number for ENODEV. */
const NO_DEVICE = 43;

/**
 * @param {Files} files
 * @param {string} file
 * @param {string | Uint8Array} data
 */
export function put(files, file, data) {
  files.mkdirTree(path.posix.dirname(file));
  files.writeFile(file, data);
}

/**
 * Copies a folder in, and returns the path of each file inside it.
 * @param {Files} files
 * @param {string} from
 * @param {string} to
 */
export function copyIn(files, from, to) {
  const names = fs.readdirSync(from, { recursive: true, encoding: "utf8" });
  const found = names.filter((name) => fs.statSync(path.join(from, name)).isFile());
  for (const name of found) put(files, inside(to, name), fs.readFileSync(path.join(from, name)));
  return found;
}

/**
 * @param {string} folder in the core
 * @param {string} name a relative path of the host's
 */
export function inside(folder, name) {
  return path.posix.join(folder, ...name.split(path.sep));
}

/**
 * Makes the host's folder show what the guest wrote and deleted.
 * @param {Files} files
 * @param {string} to
 * @param {string[]} copiedIn
 */
export function copyOut(files, to, copiedIn) {
  for (const name of copiedIn) {
    if (!files.analyzePath(inside(CARD, name)).exists) fs.rmSync(path.join(to, name));
  }
  /** @param {string} name */
  const visit = (name) => {
    const [source, target] = [inside(CARD, name), path.join(to, name)];
    if (files.isDir(files.stat(source).mode)) {
      const children = files.readdir(source).filter((child) => child !== "." && child !== "..");
      for (const child of children) visit(path.join(name, child));
    } else if (!fs.existsSync(target) || !fs.readFileSync(target).equals(files.readFile(source))) {
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, files.readFile(source));
    }
  };
  visit("");
}

/** @param {unknown} file */
const isOnCard = (file) => typeof file === "string" && file.startsWith(`${CARD}/`);

/**
 * Makes the card fail as the settings ask, underneath PPSSPP. The EBOOT stays readable, or nothing would boot.
 * Returns a function that mends it.
 * @param {Files} files
 * @param {string[]} settings
 * @param {string} binary
 */
export function spoil(files, settings, binary) {
  const { open, write } = files;
  if (settings.includes("no-card")) {
    files.open = (file, flags, mode) => {
      if (isOnCard(file) && file !== binary) throw new files.ErrnoError(NO_DEVICE);
      return open(file, flags, mode);
    };
  }
  if (settings.includes("full-card")) {
    files.write = (stream, ...rest) => (isOnCard(stream.path) ? 0 : write(stream, ...rest));
  }
  return () => void Object.assign(files, { open, write });
}

/**
 * Makes every file that is open on the card unreadable, as sleep does.
 * @param {Files} files
 */
export function dropOpenFiles(files) {
  const read = () => {
    throw new files.ErrnoError(NO_DEVICE);
  };
  for (const stream of files.streams) {
    if (stream && isOnCard(stream.path)) stream.stream_ops = { ...stream.stream_ops, read };
  }
}
