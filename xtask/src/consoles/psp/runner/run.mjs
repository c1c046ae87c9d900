// Runs an EBOOT in PPSSPP until it finishes. The one argument is a Job, as JSON.
//
// Each line of output that starts with a word and a tab is for the tool: `guest` is a line of the guest's;
// `bad-access`, `hang` and `failed` say what went wrong; `over` comes last. The rest is the emulator's log.
import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import { CARD, copyIn, copyOut, inside, put, spoil } from "./card.mjs";
import { inject } from "./controls.mjs";
import { load } from "./core.mjs";
import { spinDetector } from "./machine.mjs";
import { soundDevice } from "./sound.mjs";

/**
 * @typedef {object} Job
 * @property {string} core the folder that the core is in
 * @property {string} card
 * @property {string} binary inside the card
 * @property {string[]} settings
 * @property {number} refreshLimit
 * @property {string} frame where the last frame goes
 * @property {string} sound where the samples go
 * @property {number} sampleRate
 */

/** @type {Job} */
const job = JSON.parse(process.argv[2]);
const SCREENSHOT = "/screenshot.png";

const CORE_OPTIONS = {
  // Despite the name, an interpreter.
  ppsspp_cpu_core: "IR JIT",
  ppsspp_backend: "none",
  ppsspp_software_rendering: "enabled",
  ppsspp_cropto16x9: "disabled",
  ppsspp_psp_model: "psp_1000",
  ppsspp_fast_memory: "disabled",
  ppsspp_ignore_bad_memory_access: "disabled",
  ppsspp_memstick_inserted: job.settings.includes("no-card") ? "disabled" : "enabled",
  ppsspp_enable_wlan: "disabled",
  ppsspp_enable_upnp: "disabled",
  ppsspp_enable_builtin_pro_ad_hoc_server: "disabled",
};
const FRONT_END_OPTIONS = {
  video_driver: "null",
  menu_driver: "null",
  input_driver: "emulatorjs",
  system_directory: "/system",
  savefile_directory: CARD,
  sort_savefiles_enable: false,
  screenshot_directory: "/",
  video_gpu_screenshot: false,
  libretro_log_level: 1,
  audio_out_rate: job.sampleRate,
  audio_resampler: "nearest",
  audio_rate_control: false,
  audio_max_timing_skew: 0,
};

/** @param {object} options */
const ini = (options) => Object.entries(options).map(([name, value]) => `${name} = "${value}"\n`).join("");
/** @type {(kind: string, text?: string) => void} */
const tell = (kind, text = "") => console.log(`${kind}\t${text}`);

const state = { hasBooted: false, isOver: false, injections: /** @type {string[]} */ ([]) };

/** @type {(kind: string, text?: string) => void} */
function fail(kind, text) {
  if (!state.isOver) tell(kind, text);
  state.isOver = true;
}

/** @param {string} line of the emulator's log */
function hear(line) {
  const guest = /^[^:]*\[PRINTF\] stdout: (.*)/s.exec(line)?.[1];
  if (guest === undefined) {
    console.log(`${Math.round(performance.now())} ${line}`);
    state.hasBooted ||= line.includes("[LOADER] Starting graphics");
    // While it boots, the front end's own "[ERROR]" can land in the middle of one of the core's lines.
    if (/libretro ERROR\] \[CPU\]|\[MEMMAP\].*Invalid/.test(line)) fail("bad-access", line);
    else if (line.includes("libretro ERROR] [BOOT]")) fail("failed", line);
    else state.isOver ||= line.includes("sceKernelExitGame");
  } else if (!state.isOver) {
    tell("guest", guest);
    if (guest.startsWith("@inject ")) state.injections.push(guest.slice("@inject ".length));
    state.isOver = guest === "@done" || guest === "@crash";
  }
}

/** @type {Buffer[]} */
const sound = [];
const setupCoreSettingFile = (/** @type {string} */ file) => put(core.FS, file, ini(CORE_OPTIONS));
const settings = { print: hear, printErr: hear, callbacks: { setupCoreSettingFile } };
const { core, memory, step } = await load(job.core, settings, (memory) => soundDevice(memory, sound));

copyIn(core.FS, path.join(job.core, "assets"), "/system/PPSSPP");
const copiedIn = copyIn(core.FS, job.card, CARD);
const binary = inside(CARD, job.binary);
put(core.FS, "/home/web_user/.config/retroarch/retroarch.cfg", ini(FRONT_END_OPTIONS));
core.callMain(["-v", binary]);
core.resumeMainLoop();
const mend = spoil(core.FS, job.settings, binary);

// Loading happens on another thread, and takes no emulated time.
while (!state.hasBooted && !state.isOver) {
  step();
  await sleep(1);
}
const isSpinning = spinDetector(memory);
for (let refresh = 1; !state.isOver; refresh++) {
  try {
    for (const control of state.injections.splice(0)) inject(core, memory, control);
  } catch (error) {
    fail("failed", String(error));
  }
  step();
  await nextTick();
  if (refresh >= job.refreshLimit || isSpinning()) fail("hang");
}
fs.writeFileSync(job.sound, Buffer.concat(sound));
mend();
copyOut(core.FS, job.card, copiedIn);

if (state.hasBooted) {
  // A crash screen is shown from the next refresh on.
  step();
  core._cmd_take_screenshot();
  while (!core.FS.analyzePath(SCREENSHOT).exists) {
    step();
    await sleep(1);
  }
  fs.writeFileSync(job.frame, core.FS.readFile(SCREENSHOT));
}
tell("over");
