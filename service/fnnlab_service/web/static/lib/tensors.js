/** Reading the API's compact form, which docs/api.md describes. */

const TYPES = {
  U8: Uint8Array,
  I8: Int8Array,
  U16: Uint16Array,
  I32: Int32Array,
  F64: Float64Array,
};

/** @param {Uint8Array} file A safetensors file. @returns {Record<string, {shape: number[], data: any}>} */
export function unpack(file) {
  const start = 8 + new DataView(file.buffer, file.byteOffset).getUint32(0, true);
  /** @type {Record<string, {dtype: keyof TYPES, shape: number[], data_offsets: number[]}>} */
  const header = JSON.parse(new TextDecoder().decode(file.subarray(8, start)));
  const entries = Object.entries(header).map(([name, { dtype, shape, data_offsets }]) => {
    const [from, to] = data_offsets.map((offset) => start + offset);
    return [name, { shape, data: new TYPES[dtype](file.slice(from, to).buffer) }];
  });
  return Object.fromEntries(entries);
}

/** @param {Uint8Array<ArrayBuffer>} zipped */
export async function unzip(zipped) {
  const stream = new Response(zipped).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Grids are sent as differences between neighbours; typed arrays wrap around as the server did. @param {{shape: number[], data: Uint8Array}} grid */
function summed({ shape, data }) {
  const [height, width] = shape.slice(-2);
  for (let at = 0; at < data.length; at++) if (at % width) data[at] += data[at - 1];
  for (let at = 0; at < data.length; at++)
    if (at % (width * height) >= width) data[at] += data[at - width];
  return data;
}

/**
 * @typedef {object} Heatmap Cells run along x first, from the lowest y.
 * @property {number} epoch
 * @property {number} width
 * @property {number} height
 * @property {number[]} x the first and the last cell's centre
 * @property {number[]} y
 * @property {Uint8Array} [totals] running totals of the probabilities in 255ths, class by class
 * @property {ArrayLike<number>} [argmax]
 * @property {ArrayLike<number>} [values]
 */

/** @param {Uint8Array} file @returns {Heatmap} */
export function readHeatmap(file) {
  const { epoch, x, y, totals, argmax, values, range, exact } = unpack(file);
  const [height, width] = (argmax ?? values ?? exact).shape;
  const place = { epoch: epoch.data[0], width, height, x: [...x.data], y: [...y.data] };
  if (argmax) return { ...place, totals: summed(totals), argmax: summed(argmax) };
  if (exact) return { ...place, values: exact.data };
  const [low, high] = range.data;
  const value = (/** @type {number} */ level) => low + (level / 65535) * (high - low);
  return { ...place, values: Float64Array.from(summed(values), value) };
}
