// Moving the map with the keyboard and the buttons on it.

import { camera } from './camera.js';
import { selectColumn } from './column.js';
import { byId } from './dom.js';
import { showLand } from './extent.js';

const STEP = 96; // pixels

const zoomIn = () => camera.zoom(2);
const zoomOut = () => camera.zoom(0.5);
const showStart = () => showLand('start');
const showAll = () => showLand('all');

/** With the shift key, an arrow moves by one block, or by one pixel if that is more. */
const pan = (right, down) => (event) => {
  const step = event.shiftKey ? Math.max(camera.scale, 1) : STEP;
  camera.pan(right * step, down * step);
};

const KEYS = new Map([
  ['ArrowLeft', pan(1, 0)],
  ['ArrowRight', pan(-1, 0)],
  ['ArrowUp', pan(0, 1)],
  ['ArrowDown', pan(0, -1)],
  ['+', zoomIn],
  ['=', zoomIn],
  ['-', zoomOut],
  ['Home', showStart],
  ['End', showAll],
  ['Enter', () => selectColumn(camera.columnAt(camera.width / 2, camera.height / 2))],
]);

export function startKeyboard() {
  const buttons = { 'zoom-in': zoomIn, 'zoom-out': zoomOut, 'show-start': showStart, 'show-all': showAll };
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener('click', action);

  addEventListener('keydown', (event) => {
    const { target, key } = event;
    const forMap = target === document.body || target === byId('map') || (target.id in buttons && key !== 'Enter');
    if (!forMap || !KEYS.has(key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    byId('map').focus();
    KEYS.get(key)(event);
  });
}
