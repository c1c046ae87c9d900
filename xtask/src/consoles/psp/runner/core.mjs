// Loads the browser build of the core in Node. This file is also the entry point of the core's threads.
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import threads from "node:worker_threads";

/**
 * The part of Emscripten's file system that we use.
 * @typedef {object} Files
 * @property {(folder: string) => void} mkdirTree
 * @property {(file: string, data: string | Uint8Array) => void} writeFile
 * @property {(file: string) => Uint8Array} readFile
 * @property {(folder: string) => string[]} readdir
 * @property {(file: string) => {mode: number}} stat
 * @property {(mode: number) => boolean} isDir
 * @property {(file: string) => {exists: boolean}} analyzePath
 * @property {(file: string, flags: number, mode?: number) => unknown} open
 * @property {(stream: {path: string}, ...rest: unknown[]) => number} write
 * @property {({path: string, stream_ops: object} | null)[]} streams
 * @property {new (errno: number) => Error} ErrnoError
 */

/**
 * The core, inside RetroArch.
 * @typedef {object} Core
 * @property {Files} FS
 * @property {(parameters: string[]) => void} callMain
 * @property {() => void} resumeMainLoop
 * @property {(player: number, control: number, value: number) => void} _simulate_input
 * @property {() => void} _cmd_take_screenshot
 */

/** @typedef {Record<string, (...values: number[]) => number | void>} Imports */
/** @typedef {{cmd: string}} Message */

const PAGES = { initial: 8192, maximum: 65536, shared: true };
const ignore = () => {};

// The core has no use for the network, so it gets no way to reach it.
Reflect.deleteProperty(globalThis, "fetch");
Reflect.deleteProperty(globalThis, "WebSocket");

/**
 * Runs the core's JavaScript among the browser globals that it expects.
 * @param {string} folder
 * @param {object} globals
 * @returns {(settings: object) => Promise<Core>}
 */
function evaluate(folder, globals) {
  // PPSSPP sizes its thread pools from the processor count. One keeps machines alike, and starts the fewest.
  const navigator = { hardwareConcurrency: 1, userAgent: "", language: "en-US" };
  for (const [name, value] of Object.entries({ navigator, ...globals })) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
  const source = fs.readFileSync(path.join(folder, "ppsspp_libretro.js"), "utf8");
  return vm.runInThisContext(`(function () {${source}\nreturn EJS_Runtime})()`, "ppsspp_libretro.js");
}

/**
 * A kind of Web Worker that starts on first use: the core asks for 32 and needs a few.
 * @param {string} folder
 */
function lazyWorkers(folder) {
  return class {
    /** @type {(event: {data: Message}) => void} */
    onmessage = ignore;
    /** @type {Message | undefined} */
    load;
    /** @type {threads.Worker | undefined} */
    thread;

    /** @param {Message} message */
    postMessage(message) {
      if (message.cmd === "load") {
        this.load = message;
        queueMicrotask(() => this.onmessage({ data: { cmd: "loaded" } }));
        return;
      }
      if (!this.thread) {
        this.thread = new threads.Worker(new URL(import.meta.url), { workerData: folder });
        this.thread.on("message", (data) => data.cmd === "loaded" || this.onmessage({ data }));
        this.thread.postMessage(this.load);
      }
      this.thread.postMessage(message);
    }

    terminate() {
      void this.thread?.terminate();
    }
  };
}

/**
 * Instantiates the core. Nothing runs by itself: `step` makes one turn of the main loop, which is one refresh.
 * @param {string} folder
 * @param {object} settings for Emscripten's module
 * @param {(memory: WebAssembly.Memory) => Imports} replace gives imports that replace those of the same name
 */
export async function load(folder, settings, replace) {
  let nextTurn = ignore;
  const element = { addEventListener: ignore, removeEventListener: ignore, style: {} };
  const create = evaluate(folder, {
    window: element,
    document: { ...element, querySelector: () => null },
    Worker: lazyWorkers(folder),
    requestAnimationFrame: (/** @type {() => void} */ turn) => (nextTurn = turn),
  });
  const memory = new WebAssembly.Memory(PAGES);
  const replacements = replace(memory);
  const wasm = new WebAssembly.Module(fs.readFileSync(path.join(folder, "ppsspp_libretro.wasm")));
  const core = await create({
    ...settings,
    noInitialRun: true,
    canvas: element,
    parent: element,
    wasmMemory: memory,
    /**
     * @param {Record<string, Imports>} namespaces
     * @param {(instance: WebAssembly.Instance, module: WebAssembly.Module) => void} done
     */
    instantiateWasm(namespaces, done) {
      for (const table of Object.values(namespaces)) {
        for (const [key, { name = "" }] of Object.entries(table)) {
          if (name.startsWith("_PlatformEmscripten")) table[key] = ignore;
          if (Object.hasOwn(replacements, name)) table[key] = replacements[name];
        }
      }
      void WebAssembly.instantiate(wasm, namespaces).then((instance) => done(instance, wasm));
    },
  });
  const step = () => {
    const turn = nextTurn;
    nextTurn = ignore;
    turn();
  };
  return { core, memory, step };
}

if (threads.parentPort) {
  const parent = threads.parentPort;
  evaluate(threads.workerData, {
    self: globalThis,
    name: "em-pthread",
    location: { href: "" },
    WorkerGlobalScope: class {},
    postMessage: (/** @type {Message} */ message) => parent.postMessage(message),
  });
  parent.on("message", (data) => globalThis.onmessage?.call(globalThis.self, new MessageEvent("message", { data })));
}
