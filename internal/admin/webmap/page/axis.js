// Geometry along one axis. Its wrap is its size in blocks, or 0 if it is unbounded.

export const TILE_SIZE = 256;
export const MAX_ZOOM = 23;

/** An unbounded axis reaches from -LIMIT up to LIMIT. */
export const LIMIT = 2 ** 31;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Returns the length of a tile in blocks. */
export const tileSpan = (zoom) => TILE_SIZE * 2 ** zoom;

/** Brings a coordinate into the world. */
export const normalize = (at, wrap) => (wrap ? at - Math.floor(at / wrap) * wrap : clamp(at, -LIMIT, LIMIT - 2 ** -10));

/** Returns the copy of a coordinate that is nearest to another. */
export const nearestCopy = (at, near, wrap) => (wrap ? at + Math.round((near - at) / wrap) * wrap : at);

/** Reports whether two half-open ranges meet, on any lap. */
export function overlaps(from, to, otherFrom, otherTo, wrap) {
  const shift = wrap ? (Math.floor((from - otherTo) / wrap) + 1) * wrap : 0;
  return otherFrom + shift < to && from < otherTo + shift;
}

/** Reports whether a box of the API meets the square of blocks that starts at (x, z). */
export function touches(box, x, z, side, { wrapX, wrapZ }) {
  return overlaps(x, x + side, box.minX, box.maxX, wrapX) && overlaps(z, z + side, box.minZ, box.maxZ, wrapZ);
}

/**
 * Lists the tiles that cover a range, as {index, start, length} in blocks. Every lap of a wrapped
 * axis uses the tiles of the first, and the last of them is cut at the seam.
 */
export function cover(from, to, zoom, wrap) {
  const span = tileSpan(zoom);
  const pieces = [];
  const end = wrap ? to : Math.min(to, LIMIT);
  for (let at = wrap ? from : Math.max(from, -LIMIT); at < end; ) {
    const lap = wrap ? Math.floor(at / wrap) * wrap : 0;
    const index = Math.floor((at - lap) / span);
    const piece = { index, start: lap + index * span, length: wrap ? Math.min(span, wrap - index * span) : span };
    pieces.push(piece);
    at = piece.start + piece.length;
  }
  return pieces;
}
