// The bar above the map: the world's name and status, the dimension, the cut and the place to go to.

import { LIMIT, clamp } from './axis.js';
import { camera } from './camera.js';
import { selectColumn } from './column.js';
import { byId, setText } from './dom.js';
import { setNotice } from './notices.js';
import { currentDimension, state, update, watch } from './state.js';

/** Going to a place zooms in to at least this scale. */
const GOTO_SCALE = 4;

const dimensions = byId('dimension');
const below = byId('below');
const place = byId('goto');

export function startToolbar() {
  dimensions.addEventListener('change', () => switchDimension(dimensions.value));
  below.addEventListener('input', cut);
  byId('below-clear').addEventListener('click', () => update({ below: null }));
  place.addEventListener('input', () => place.setCustomValidity(''));
  byId('goto-form').addEventListener('submit', goTo);

  watch(['world', 'dimension'], showWorld);
  watch(['connected', 'time'], showStatus);
  watch(['below'], () => {
    if (typedHeight() !== state.below) below.value = state.below ?? '';
    byId('below-clear').disabled = state.below === null;
  });
}

function switchDimension(dimension) {
  setNotice('dimension', null);
  camera.unplace();
  update({ dimension, below: null, column: null, panel: state.panel === 'column' ? null : state.panel });
}

function showWorld() {
  const { world, dimension } = state;
  if (!world) return;
  if (!currentDimension()) {
    switchDimension('');
    return setNotice('dimension', { title: 'There is no such dimension', text: `The world has none named “${dimension}”. This is the main one.` });
  }
  setText(byId('world-name'), world.name);
  document.title = `${world.name} · voxeldb`;
  dimensions.replaceChildren(...world.dimensions.map(({ name }, i) => new Option(name || 'main', i === 0 ? '' : name)));
  dimensions.value = dimension;
  byId('dimension-field').hidden = world.dimensions.length === 1;
}

function showStatus() {
  if (state.connected === null) return;
  const status = !state.connected ? 'Offline' : state.time === null ? 'Live' : 'Past';
  setText(byId('status'), status);
  byId('status').className = `status ${status.toLowerCase()}`;
}

const typedHeight = () => (below.value === '' ? null : clamp(Math.floor(below.valueAsNumber), -LIMIT, LIMIT - 1));

function cut() {
  if (!below.validity.badInput) update({ below: typedHeight() }); // A minus sign alone is bad input.
}

function goTo(event) {
  event.preventDefault();
  const column = parsePlace(place.value);
  if (!column) return refuse('Enter x and z, such as 120, -45.');
  const outside = (at, wrap) => (wrap ? !Number.isSafeInteger(at) : at < -LIMIT || at >= LIMIT);
  if (outside(column.x, camera.wrapX) || outside(column.z, camera.wrapZ)) return refuse('That is outside the world.');
  camera.moveTo(column.x + 0.5, column.z + 0.5, Math.max(camera.scale, GOTO_SCALE));
  selectColumn(camera.columnAt(camera.width / 2, camera.height / 2));
  byId('map').focus();
}

function refuse(message) {
  place.setCustomValidity(message);
  place.reportValidity();
}

/** Reads "x, z" or "x, y, z", as games and the command line print them. Letters may name the axes. */
function parsePlace(text) {
  const fields = [...text.toLowerCase().replaceAll('−', '-').matchAll(/(?:\b([xyz])\s*[=:]?\s*)?(-?\d+(?:\.\d+)?)/g)];
  if (fields.length < 2 || fields.length > 3) return null;
  const read = (axis, position) => Math.floor(Number((fields.find((field) => field[1] === axis) ?? fields.at(position))[2]));
  return { x: read('x', 0), z: read('z', -1) };
}
