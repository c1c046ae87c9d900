// What the guest's `@inject` lines mean.
import { dropOpenFiles } from "./card.mjs";
import { notify } from "./machine.mjs";

/** RetroArch's number for each button. */
const BUTTONS = ["cross", "square", "select", "start", "up", "down", "left", "right", "circle", "triangle", "l", "r"];
/** For each axis of the stick, RetroArch's number for its positive half. The negative half follows. */
const AXES = [16, 18];
const FULL_TRAVEL = 0x7fff;
/** What the firmware tells a power callback. */
const POWER = { suspending: 0x1_0000, resumed: 0x4_0000 };

/**
 * Applies `BUTTON 0|1`, `stick X Y` with each axis from -1 to 1, `sleep`, `wake`, or `quit` for HOME > Quit.
 * @param {import("./core.mjs").Core} core
 * @param {WebAssembly.Memory} memory
 * @param {string} control
 */
export function inject(core, memory, control) {
  const [name, ...words] = control.trim().split(/\s+/);
  const values = words.map(Number);
  if (BUTTONS.includes(name) && values.length === 1) {
    core._simulate_input(0, BUTTONS.indexOf(name), values[0]);
  } else if (name === "stick" && values.length === AXES.length) {
    AXES.forEach((positive, axis) => {
      core._simulate_input(0, positive, Math.max(values[axis], 0) * FULL_TRAVEL);
      core._simulate_input(0, positive + 1, Math.max(-values[axis], 0) * FULL_TRAVEL);
    });
  } else if (name === "sleep") {
    notify(memory, "power callback", POWER.suspending);
    dropOpenFiles(core.FS);
  } else if (name === "wake") {
    notify(memory, "power callback", POWER.resumed);
  } else if (name === "quit") {
    notify(memory, "exit callback", 0);
  } else {
    throw new Error(`there is no such control: ${control}`);
  }
}
