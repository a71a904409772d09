// The view in the URL's fragment, so that it can be shared and reloaded.

import { encode } from './api.js';
import { LIMIT } from './axis.js';
import { camera } from './camera.js';
import { showLand } from './extent.js';
import { state, update, watch } from './state.js';

/** Safari allows a page to change its URL about three times a second. */
const WRITE_MS = 350;
const LAST_TIME = Date.UTC(9999, 0) / 1000;

let timer = null;

export function startFragment() {
  read(location.href);
  addEventListener('hashchange', ({ newURL }) => {
    read(newURL); // A pending write may have replaced it in the location already.
    if (!camera.placed) showLand('start');
  });
  camera.onMove(writeSoon);
  watch(['dimension', 'below', 'time', 'column', 'actor', 'since', 'until', 'panel'], writeSoon);
}

/** Returns the number in a text, or null if it has none from low to high. */
function number(text, low, high) {
  const value = text?.trim() ? Number(text) : NaN;
  return value >= low && value <= high ? value : null;
}

function integer(text, low, high) {
  const value = number(text, low, high);
  return Number.isInteger(value) ? value : null;
}

/** Applies the fragment of a URL. A value that makes no sense is ignored. */
function read(url) {
  const fields = new URLSearchParams(new URL(url).hash.slice(1));
  const coordinate = (text) => integer(text, -LIMIT, LIMIT - 1);
  const time = (name) => integer(fields.get(name), 0, LAST_TIME);
  const [columnX = null, columnZ = null] = (fields.get('column') ?? '').split(',').map(coordinate);
  const column = columnX === null || columnZ === null ? null : { x: columnX, z: columnZ };
  const actor = fields.get('actor') ?? '';

  camera.unplace();
  update({
    dimension: fields.get('dimension') ?? '',
    below: coordinate(fields.get('below')),
    time: time('time'),
    column,
    actor,
    since: time('since'),
    until: time('until'),
    panel: column ? 'column' : actor ? 'edits' : null,
  });
  const [x, z] = ['x', 'z'].map((name) => number(fields.get(name), -LIMIT, LIMIT));
  if (x !== null && z !== null) camera.moveTo(x, z, number(fields.get('scale'), Number.MIN_VALUE, Number.MAX_VALUE) ?? 1);
}

function writeSoon() {
  timer ??= setTimeout(write, WRITE_MS);
}

function write() {
  timer = null;
  const { dimension, below, time, actor, since, until } = state;
  const round = (at) => Number(at.toFixed(camera.scale > 1 ? 2 : 0));
  // A position in an empty world is left out, so that the link opens on what is built later.
  const position = camera.placed && !state.empty && { x: round(camera.x), z: round(camera.z), scale: Number(camera.scale.toPrecision(6)) };
  const column = state.panel === 'column' ? `${state.column.x},${state.column.z}` : null;
  const fields = { ...position, dimension, below, time, column, ...(actor && { actor, since, until }) };
  history.replaceState(null, '', `#${encode(fields).replaceAll('%2C', ',')}`);
}
