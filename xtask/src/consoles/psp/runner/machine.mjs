// Reaches into the emulated kernel for what libretro has no call for. Addresses and offsets are those of the one
// pinned build of PPSSPP.

const OBJECT_TABLE = { address: 3828748, length: 4096 };
const READY_CALLBACK_COUNT = 3896600;
const NAME_OFFSET = 12;
/** Words of a callback object. */
const CALLBACK = { notifyCount: 14, notifyArgument: 15, length: 16 };
/** Words of a thread object. It saves 32 integer registers, then 32 float ones. */
const THREAD = { status: 12, registers: 36, returnAddress: 67, registersEnd: 100, pc: 244, length: 245 };
const PRE_EMPTED = 2;
/** Half a second of emulated time. */
const STUCK_REFRESHES = 30;

/**
 * The first words of the kernel object that the guest gave this name.
 * @param {WebAssembly.Memory} memory
 * @param {string} name
 * @param {number} length
 */
function findObject(memory, name, length) {
  const wanted = Buffer.from(`${name}\0`);
  const address = new Uint32Array(memory.buffer, OBJECT_TABLE.address, OBJECT_TABLE.length).find(
    (at) => at !== 0 && wanted.equals(new Uint8Array(memory.buffer, at + NAME_OFFSET, wanted.length)),
  );
  return address === undefined ? undefined : new Uint32Array(memory.buffer, address, length);
}

/**
 * Notifies one of the guest's callbacks, as the firmware would.
 * @param {WebAssembly.Memory} memory
 * @param {string} name
 * @param {number} argument
 */
export function notify(memory, name, argument) {
  const callback = findObject(memory, name, CALLBACK.length);
  if (!callback) throw new Error(`the guest has no ${name}`);
  if (callback[CALLBACK.notifyCount]++ === 0) new Uint32Array(memory.buffer, READY_CALLBACK_COUNT, 1)[0]++;
  callback[CALLBACK.notifyArgument] = argument;
}

/**
 * Notices a game that spins and gets nowhere: it never waits, and its registers keep holding the same values.
 * A busy refresh is slow to emulate, so this saves a minute or more over waiting for the limit on refreshes.
 * @param {WebAssembly.Memory} memory
 * @returns {() => boolean} to call after each refresh
 */
export function spinDetector(memory) {
  /** @type {Map<string, number>} */
  const sightings = new Map();
  return () => {
    const thread = findObject(memory, "game", THREAD.length);
    // A thread that has just woken is at its system call's return address.
    if (thread?.[THREAD.status] !== PRE_EMPTED || thread[THREAD.pc] === thread[THREAD.returnAddress]) {
      sightings.clear();
      return false;
    }
    const state = `${thread[THREAD.pc]} ${thread.subarray(THREAD.registers, THREAD.registersEnd).join()}`;
    const count = (sightings.get(state) ?? 0) + 1;
    sightings.set(state, count);
    return count >= STUCK_REFRESHES;
  };
}
