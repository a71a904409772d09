// Requests to the server. The routes and their answers are described in api.go.

const BUSY_RETRIES = 4;
const BUSY_PAUSE_MS = 250;

/** A failure with one of the server's kinds. A server that does not answer is "gone". */
export class ApiError extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Encodes the parameters that have a value. */
export function encode(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== null && value !== '')).toString();
}

export async function getJSON(route, parameters, signal) {
  const { body } = await request(route, parameters, signal, (response) => response.text());
  return JSON.parse(body, keepLargeIntegers);
}

/** Fetches a tile. Its image is null if there is nothing to draw. */
export async function getTile(route, parameters, signal) {
  const decode = async (response) => {
    const png = await response.blob();
    return response.status === 204 ? null : createImageBitmap(png);
  };
  const { body, headers } = await request(route, parameters, signal, decode);
  return { image: body, partial: headers.has('Voxeldb-Partial'), damaged: headers.has('Voxeldb-Damaged') };
}

async function request(route, parameters, signal, read) {
  for (let retries = 0; ; retries++) {
    let response;
    try {
      response = await fetch(`api/${route}?${encode(parameters)}`, { signal });
      if (response.ok) return { body: await read(response), headers: response.headers };
    } catch {
      throw new ApiError('gone', 'The server does not answer.');
    }
    const error = await errorOf(response);
    if (error.kind !== 'busy' || retries === BUSY_RETRIES) throw error;
    await sleep(BUSY_PAUSE_MS);
  }
}

async function errorOf(response) {
  const body = await response.json().catch(() => null);
  if (body?.kind) return new ApiError(body.kind, body.message);
  if (response.status < 500) return new ApiError('refused', 'The viewer may have been restarted. Open the link that it printed.');
  return new ApiError('gone', `The server answers with status ${response.status}.`);
}

/** Components hold 64-bit integers, such as seeds and UUIDs, which a Number would round. */
function keepLargeIntegers(_key, value, context) {
  const rounded = typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return rounded ? BigInt(context.source) : value;
}
