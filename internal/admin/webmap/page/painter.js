// Drawing on the canvas, in device pixels. Edges are rounded to whole pixels, so tiles join exactly.

import { MAX_ZOOM, TILE_SIZE, tileSpan } from './axis.js';
import { camera } from './camera.js';
import { byId } from './dom.js';

const canvas = byId('map');
const context = canvas.getContext('2d', { alpha: false });
const colour = (name) => getComputedStyle(canvas).getPropertyValue(name);
const VOID = colour('--void');
const HIGHLIGHT = colour('--highlight');

const pixelX = (x) => Math.round(camera.toScreen(x, 0).left * devicePixelRatio);
const pixelZ = (z) => Math.round(camera.toScreen(0, z).top * devicePixelRatio);

/** Returns the [left, top, width, height] of an area of blocks. */
function rectangle(x, z, width, depth) {
  const [left, top] = [pixelX(x), pixelZ(z)];
  return [left, top, Math.max(pixelX(x + width) - left, 1), Math.max(pixelZ(z + depth) - top, 1)];
}

/** Calls draw with the device position of each multiple of a step that is on the screen. */
function eachLine(stepX, stepZ, draw) {
  const from = camera.toWorld(0, 0);
  const to = camera.toWorld(camera.width, camera.height);
  for (let x = Math.ceil(from.x / stepX) * stepX; x < to.x; x += stepX) draw(pixelX(x), 0, 1, canvas.height);
  for (let z = Math.ceil(from.z / stepZ) * stepZ; z < to.z; z += stepZ) draw(0, pixelZ(z), canvas.width, 1);
}

function fill(style, ...area) {
  context.fillStyle = style;
  context.fillRect(...area);
}

/** Clears the canvas to a faint grid, which shows movement where there is no land. */
export function paintBackground() {
  const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  fill(VOID, 0, 0, width, height);
  const step = 2 ** Math.ceil(Math.log2(48 / camera.scale));
  eachLine(step, step, (...line) => fill('#ffffff0a', ...line));
}

/** Marks where a wrapped world starts again. */
export function paintSeams() {
  const step = (wrap) => (wrap * camera.scale >= 64 ? wrap : NaN);
  eachLine(step(camera.wrapX), step(camera.wrapZ), (...line) => fill('#ffffff47', ...line));
}

/** Draws a layer's tiles at their places. While one loads, other zooms stand in for it. */
export function paintTiles(layer, zoom, places) {
  for (const place of places) {
    const area = { x: place.x * tileSpan(zoom), z: place.z * tileSpan(zoom), width: place.width, depth: place.depth };
    for (const tile of bestTiles(layer, zoom, place)) {
      if (tile.image) paintPart(tile, area, place.startX - area.x, place.startZ - area.z);
    }
  }
}

/** Darkens the land, and draws the highlight with a glow so that a single pixel can be seen. */
export function paintHighlight(layer, zoom, places) {
  fill('#0d111666', 0, 0, canvas.width, canvas.height);
  context.save();
  Object.assign(context, { shadowColor: HIGHLIGHT, shadowBlur: 8 * devicePixelRatio });
  paintTiles(layer, zoom, places);
  context.restore();
  paintTiles(layer, zoom, places); // A tile's glow has fallen on its neighbours.
}

function bestTiles(layer, zoom, { x, z }) {
  for (let up = 0; zoom + up <= MAX_ZOOM; up++) {
    const tile = layer.loaded(zoom + up, x >> up, z >> up);
    if (tile) return [tile];
  }
  return [0, 1, 2, 3].map((i) => layer.loaded(zoom - 1, 2 * x + (i & 1), 2 * z + (i >> 1))).filter(Boolean);
}

/** Draws the part of a tile that lies in an area of the first lap, moved to another lap. */
function paintPart(tile, area, lapX, lapZ) {
  const span = tileSpan(tile.zoom);
  const [tileX, tileZ] = [tile.x * span, tile.z * span];
  const [x, z] = [Math.max(area.x, tileX), Math.max(area.z, tileZ)];
  const width = Math.min(area.x + area.width, tileX + span) - x;
  const depth = Math.min(area.z + area.depth, tileZ + span) - z;
  if (width <= 0 || depth <= 0) return;

  const blocksPerPixel = span / TILE_SIZE;
  const magnification = blocksPerPixel * camera.scale * devicePixelRatio;
  context.imageSmoothingEnabled = magnification < 2 && magnification !== 1;
  const source = [x - tileX, z - tileZ, width, depth].map((blocks) => blocks / blocksPerPixel);
  context.drawImage(tile.image, ...source, ...rectangle(x + lapX, z + lapZ, width, depth));
}

/** Tints the place of a tile that could not be loaded, so that it does not pass for empty land. */
export function paintMissing({ startX, startZ, width, depth }) {
  fill('#a0acbb1f', ...rectangle(startX, startZ, width, depth));
}

/** Outlines a column, at a size that can be seen at any scale. */
export function paintMarker(column) {
  const { left, top } = camera.locate(column);
  const side = Math.max(camera.scale, 10) + 3;
  const square = [left - side / 2, top - side / 2, side, side].map((n) => Math.round(n * devicePixelRatio));
  for (const [strokeStyle, width] of [['#000000b0', 4], ['#ffffff', 2]]) {
    Object.assign(context, { strokeStyle, lineWidth: width * devicePixelRatio, lineJoin: 'round' });
    context.strokeRect(...square);
  }
}
