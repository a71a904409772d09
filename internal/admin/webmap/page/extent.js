// Where the land is: opening on it, returning to it, and saying when there is none.

import { getJSON } from './api.js';
import { camera } from './camera.js';
import { byId } from './dom.js';
import { sentence } from './format.js';
import { onPoll } from './live.js';
import { setNotice } from './notices.js';
import { uncoveredArea } from './panels.js';
import { currentDimension, state, update, watch } from './state.js';
import { Task } from './task.js';

let wanted = null; // the box that the user has asked to see: 'start' or 'all'

const lookUp = new Task(async (signal) => {
  if (!currentDimension()) return;
  const extent = await getJSON('extent', { dimension: state.dimension }, signal);
  const box = extent[wanted ?? 'start'];
  if (box && (wanted || state.empty || !camera.placed)) camera.fit(box, uncoveredArea());
  else if (!camera.placed) camera.moveTo(0, 0, 1);
  wanted = null;
  setNotice('extent', null);
  update({ empty: !box });
}, reportFailure);

/** Moves the camera to the main land ('start') or to all of it ('all'). */
export function showLand(which) {
  wanted = which;
  lookUp.restart();
}

export function startExtent() {
  watch(['dimension'], () => update({ empty: null }));
  watch(['world', 'dimension'], () => lookUp.restart());
  watch(['connected'], () => state.connected && state.empty === null && lookUp.refresh());
  watch(['empty', 'time'], showEmptiness);
  onPoll((boxes) => state.empty && boxes?.length > 0 && lookUp.refresh());
}

function showEmptiness() {
  byId('empty').hidden = !state.empty || state.time !== null;
  byId('empty-title').textContent = state.world?.dimensions.length > 1 ? 'This dimension is empty' : 'This world is empty';
}

function reportFailure({ kind, message }) {
  wanted = null;
  if (kind === 'gone' || kind === 'noDimension') return; // The poll reports these.
  if (!camera.placed) camera.moveTo(0, 0, 1);
  setNotice('extent', { title: 'The land cannot be located', text: sentence(message), severe: true });
}
