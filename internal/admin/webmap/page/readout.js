// The corners of the map: the position and the block under the pointer, and the scale.

import { getJSON } from './api.js';
import { camera } from './camera.js';
import { byId, setText } from './dom.js';
import { blockName, count } from './format.js';
import { onPoll } from './live.js';
import { VIEW_FIELDS, viewQuery, watch } from './state.js';
import { Task } from './task.js';

const PAUSE_MS = 80;
const MAX_BAR = 80;

let pointer = null; // the mouse's position on the map; without one, the centre is described
let column = null;

const findBlock = new Task(async (signal) => {
  const asked = column;
  if (!asked || !viewQuery()) return;
  const surface = await getJSON('block', { ...viewQuery(), ...asked }, signal);
  if (asked === column) show(surface);
}, () => show(null), PAUSE_MS);

export function startReadout() {
  const canvas = byId('map');
  const follow = (position) => {
    pointer = position;
    locate();
  };
  canvas.addEventListener('pointermove', (event) => follow(event.pointerType === 'touch' ? null : [event.offsetX, event.offsetY]));
  canvas.addEventListener('pointerleave', () => follow(null));
  canvas.addEventListener('keydown', () => follow(null));
  camera.onMove(locate);
  camera.onMove(showScale);
  watch(VIEW_FIELDS, () => findBlock.restart());
  onPoll((boxes) => boxes?.length !== 0 && findBlock.refresh());
}

function locate() {
  const next = camera.placed ? camera.columnAt(...(pointer ?? [camera.width / 2, camera.height / 2])) : null;
  if (next?.x === column?.x && next?.z === column?.z) return;
  column = next;
  show(null);
  findBlock.refresh();
}

function show(surface) {
  byId('readout').hidden = !column;
  if (!column) return;
  const block = surface?.block;
  setText(byId('readout-position'), `x ${column.x}   z ${column.z}${block ? `   y ${surface.y}` : ''}`);
  setText(byId('readout-block'), block ? blockName(block) : '');
}

/** Shows a bar for the longest round number of blocks that fits. */
function showScale() {
  const most = MAX_BAR / camera.scale;
  const power = 10 ** Math.floor(Math.log10(most));
  const blocks = power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
  byId('scale').hidden = !camera.placed;
  byId('scale-bar').style.width = `${blocks * camera.scale}px`;
  setText(byId('scale-length'), count(blocks, 'block'));
}
