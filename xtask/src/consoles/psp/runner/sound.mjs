// Stands in for OpenAL: a device that has always just finished playing, and that keeps the samples.

const SUCCEEDING = ["_alcOpenDevice", "_alcCreateContext", "_alcMakeContextCurrent"];
const IGNORED = [
  "_alGenSources",
  "_alGenBuffers",
  "_alGetError",
  "_alSourcePlay",
  "_alSourceStop",
  "_alSourcei",
  "_alSourceQueueBuffers",
  "_alSourceUnqueueBuffers",
];

/**
 * @param {WebAssembly.Memory} memory
 * @param {Buffer[]} blocks receives 16-bit stereo
 * @returns {import("./core.mjs").Imports}
 */
export function soundDevice(memory, blocks) {
  return {
    ...Object.fromEntries(SUCCEEDING.map((name) => [name, () => 1])),
    ...Object.fromEntries(IGNORED.map((name) => [name, () => 0])),
    _alGetSourcei(_source, _query, at) {
      new Int32Array(memory.buffer, at >>> 0, 1).fill(1);
    },
    _alBufferData(_buffer, _format, at, size) {
      blocks.push(Buffer.from(new Uint8Array(memory.buffer, at >>> 0, size)));
    },
  };
}
