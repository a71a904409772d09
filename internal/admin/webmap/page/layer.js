import { encode, getTile } from './api.js';
import { tileSpan, touches } from './axis.js';

/** A decoded tile takes 256 KiB, so a layer holds at most 96 MiB. */
const MAX_TILES = 384;

/** How long to wait before asking again for a tile that failed, by the kind of its error. */
const RETRY_MS = { gone: 1000, busy: 1000, other: 15000 };

/** How far land casts shadows and changes the light. */
const SHADING_PIXELS = 16;

const keyOf = (zoom, x, z) => `${zoom}/${x}/${z}`;

class Tile {
  image = null; // stays null if there is nothing to draw
  query = null; // the encoded query that the image answers, or null if none has been answered
  stale = true; // it needs a request
  request = null; // the AbortController of the one in flight
  turn = 0; // when it was last requested
  damaged = false;
  error = null;
  retryAt = 0;

  constructor(zoom, x, z) {
    Object.assign(this, { zoom, x, z });
  }

  show(image, query) {
    this.image?.close();
    Object.assign(this, { image, query });
  }

  abort() {
    if (!this.request) return;
    this.request.abort();
    this.request = null;
    this.stale = true;
  }
}

/** The tiles of one route. It loads those in view, and keeps the most recently seen. */
export class Layer {
  visible = []; // the tiles in view, from the centre outwards
  #tiles = new Map(); // from the least recently seen
  #query = null;
  #turns = 0;
  #route;
  #maxRequests;
  #onChange;

  constructor(route, maxRequests, onChange) {
    this.#route = route;
    this.#maxRequests = maxRequests;
    this.#onChange = onChange;
  }

  get loading() {
    return this.visible.some((tile) => !tile.error && (tile.stale || tile.request));
  }

  /** Returns a tile if it has been answered. */
  loaded(zoom, x, z) {
    const tile = this.#tiles.get(keyOf(zoom, x, z));
    return tile && tile.query !== null ? tile : null;
  }

  /** Changes the parameters, or pauses if they are null. Tiles in view stay until they are replaced. */
  setQuery(query) {
    if (JSON.stringify(query) === JSON.stringify(this.#query)) return;
    this.#query = query;
    for (const [key, tile] of this.#tiles) {
      tile.abort();
      Object.assign(tile, { stale: true, error: null, retryAt: 0, turn: 0 });
      if (!this.visible.includes(tile)) this.#drop(key);
    }
    this.#onChange();
  }

  clear() {
    for (const key of this.#tiles.keys()) this.#drop(key);
    this.visible = [];
    this.#onChange();
  }

  /** Marks the tiles that some boxes touch, or all if boxes is null, to be fetched again when in view. */
  invalidate(boxes, dimension) {
    for (const tile of this.#tiles.values()) {
      const span = tileSpan(tile.zoom);
      const shading = tile.zoom === 0 ? 0 : SHADING_PIXELS * 2 ** tile.zoom; // The boxes allow for it at zoom 0.
      const touched = (box) => touches(box, tile.x * span - shading, tile.z * span - shading, span + 2 * shading, dimension);
      if (!boxes || boxes.some(touched)) Object.assign(tile, { stale: true, retryAt: 0 });
    }
    this.load();
  }

  /** Says which tiles are in view, most important first. Requests for any others are abandoned. */
  setVisible(zoom, places) {
    const visible = new Set();
    for (const { x, z } of places) {
      const key = keyOf(zoom, x, z);
      const tile = this.#tiles.get(key) ?? new Tile(zoom, x, z);
      this.#tiles.delete(key);
      this.#tiles.set(key, tile);
      visible.add(tile);
    }
    for (const tile of this.visible) {
      if (visible.has(tile)) continue;
      tile.abort();
      if (tile.query === null) this.#drop(keyOf(tile.zoom, tile.x, tile.z));
    }
    this.visible = [...visible];
    for (const key of this.#tiles.keys()) {
      if (this.#tiles.size <= MAX_TILES) break;
      this.#drop(key);
    }
    this.load();
  }

  /** Starts the requests that are due. Tiles take turns, so one that keeps changing delays no other. */
  load() {
    if (!this.#query) return;
    const free = this.#maxRequests - this.visible.filter((tile) => tile.request).length;
    const due = this.visible.filter((tile) => tile.stale && !tile.request && tile.retryAt <= performance.now());
    for (const tile of due.sort((a, b) => a.turn - b.turn).slice(0, free)) this.#fetch(tile);
  }

  async #fetch(tile) {
    const request = new AbortController();
    const query = encode(this.#query);
    Object.assign(tile, { request, stale: false, turn: ++this.#turns });
    try {
      const parameters = { ...this.#query, zoom: tile.zoom, x: tile.x, z: tile.z };
      const { image, partial, damaged } = await getTile(this.#route, parameters, request.signal);
      if (request.signal.aborted) return image?.close();
      tile.show(image, query);
      Object.assign(tile, { damaged, error: null, stale: tile.stale || partial });
    } catch (error) {
      if (request.signal.aborted) return;
      if (tile.query !== query) tile.show(null, null); // It would pass for another time or height.
      Object.assign(tile, { error, stale: true, retryAt: performance.now() + (RETRY_MS[error.kind] ?? RETRY_MS.other) });
    }
    tile.request = null;
    this.load();
    this.#onChange();
  }

  #drop(key) {
    const tile = this.#tiles.get(key);
    tile?.abort();
    tile?.show(null, null);
    this.#tiles.delete(key);
  }
}
