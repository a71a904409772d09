import { MAX_ZOOM, clamp, nearestCopy, normalize } from './axis.js';

const MAX_SCALE = 64;
const MAX_FIT_SCALE = 16;

/** Which part of the world is on the screen. Screen positions are CSS pixels from the map's corner. */
class Camera {
  x = 0; // the centre, in blocks
  z = 0;
  scale = 1; // pixels per block
  placed = false; // false until there is a position worth loading
  width = 0;
  height = 0;
  wrapX = 0;
  wrapZ = 0;
  #listeners = [];

  onMove(listener) {
    this.#listeners.push(listener);
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    this.#moved();
  }

  setWrap({ wrapX, wrapZ }) {
    Object.assign(this, { wrapX, wrapZ });
    this.#moved();
  }

  moveTo(x, z, scale = this.scale) {
    Object.assign(this, { x, z, scale, placed: true });
    this.#moved();
  }

  /** Forgets the position, so that no tiles are loaded until the next move. */
  unplace() {
    this.placed = false;
    this.#moved();
  }

  /** Moves the land by a number of pixels. */
  pan(right, down) {
    this.moveTo(this.x - right / this.scale, this.z - down / this.scale);
  }

  /** Magnifies the map, and keeps the land at a screen position where it is. */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const { x, z } = this.toWorld(left, top);
    this.#pin(x, z, left, top, this.scale * factor);
  }

  /** Shows a box in an area at the map's top left corner, at a scale that keeps pixels sharp. */
  fit(box, { width, height } = this) {
    const exact = 0.92 * Math.min(width / (box.maxX - box.minX), height / (box.maxZ - box.minZ));
    const scale = exact >= 1 ? Math.min(Math.floor(exact), MAX_FIT_SCALE) : 2 ** Math.floor(Math.log2(exact));
    this.#pin((box.minX + box.maxX) / 2, (box.minZ + box.maxZ) / 2, width / 2, height / 2, scale);
  }

  toWorld(left, top) {
    return { x: this.x + (left - this.width / 2) / this.scale, z: this.z + (top - this.height / 2) / this.scale };
  }

  toScreen(x, z) {
    return { left: (x - this.x) * this.scale + this.width / 2, top: (z - this.z) * this.scale + this.height / 2 };
  }

  /** Returns the column at a screen position. */
  columnAt(left, top) {
    const { x, z } = this.toWorld(left, top);
    return { x: Math.floor(normalize(x, this.wrapX)), z: Math.floor(normalize(z, this.wrapZ)) };
  }

  /** Returns the screen position of the middle of a column, on the lap nearest to the centre. */
  locate({ x, z }) {
    return this.toScreen(nearestCopy(x + 0.5, this.x, this.wrapX), nearestCopy(z + 0.5, this.z, this.wrapZ));
  }

  #pin(x, z, left, top, wanted) {
    const scale = this.#allowed(wanted);
    this.moveTo(x - (left - this.width / 2) / scale, z - (top - this.height / 2) / scale, scale);
  }

  /** A world that wraps both ways may shrink to 128 pixels, and others until every coordinate shows. */
  #allowed(scale) {
    const least = this.wrapX && this.wrapZ ? 128 / Math.max(this.wrapX, this.wrapZ) : 2 ** -(MAX_ZOOM + 1);
    return clamp(scale, least, MAX_SCALE);
  }

  #moved() {
    this.scale = this.#allowed(this.scale);
    this.x = normalize(this.x, this.wrapX);
    this.z = normalize(this.z, this.wrapZ);
    for (const listener of this.#listeners) listener();
  }
}

export const camera = new Camera();
