// What the guest's `@inject` lines mean.

/** RetroArch's number for each button. */
const BUTTONS = ["cross", "square", "select", "start", "up", "down", "left", "right", "circle", "triangle", "l", "r"];
/** For each axis of the stick, RetroArch's number for its positive half. The negative half follows. */
const AXES = [16, 18];
const FULL_TRAVEL = 0x7fff;

/**
 * Applies `BUTTON 0|1` or `stick X Y`, with each axis from -1 to 1.
 * @param {import("./core.mjs").Core} core
 * @param {string} control
 */
export function inject(core, control) {
  const [name, ...words] = control.trim().split(/\s+/);
  const values = words.map(Number);
  if (BUTTONS.includes(name) && values.length === 1) {
    core._simulate_input(0, BUTTONS.indexOf(name), values[0]);
  } else if (name === "stick" && values.length === AXES.length) {
    AXES.forEach((positive, axis) => {
      core._simulate_input(0, positive, Math.max(values[axis], 0) * FULL_TRAVEL);
      core._simulate_input(0, positive + 1, Math.max(-values[axis], 0) * FULL_TRAVEL);
    });
  } else {
    throw new Error(`there is no such control: ${control}`);
  }
}
