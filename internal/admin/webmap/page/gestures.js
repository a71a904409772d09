// Moving the map with a mouse, a wheel or fingers.

import { clamp } from './axis.js';
import { camera } from './camera.js';
import { selectColumn } from './column.js';
import { byId } from './dom.js';

/** A press that moves fewer pixels than this is a click. */
const CLICK_SLOP = { mouse: 4, other: 10 };

/** How far a wheel turns to double the scale, by WheelEvent.deltaMode: in pixels, lines and pages. */
const WHEEL_PER_DOUBLING = [240, 6, 1];

const canvas = byId('map');
const pointers = new Map(); // the last position of each that is down
let moved = false; // the gesture is no longer a click

const positionOf = (event) => ({ left: event.offsetX, top: event.offsetY });
const distance = (a, b) => Math.hypot(a.left - b.left, a.top - b.top);

export function startGestures() {
  canvas.addEventListener('pointerdown', press);
  canvas.addEventListener('pointermove', move);
  canvas.addEventListener('pointerup', release);
  canvas.addEventListener('pointercancel', release);
  canvas.addEventListener('click', (event) => moved || !camera.placed || selectColumn(camera.columnAt(event.offsetX, event.offsetY)));
  canvas.addEventListener('wheel', turnWheel, { passive: false });
}

function press(event) {
  if (event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, positionOf(event));
  moved = pointers.size > 1;
}

function move(event) {
  const from = pointers.get(event.pointerId);
  const to = positionOf(event);
  if (!from || (!moved && distance(from, to) < (CLICK_SLOP[event.pointerType] ?? CLICK_SLOP.other))) return;
  moved = true;
  canvas.classList.add('dragging');
  pointers.set(event.pointerId, to);

  // In a pinch, the midpoint of the two fingers carries the map.
  const other = [...pointers.values()].find((position) => position !== to);
  const share = other ? 0.5 : 1;
  camera.pan((to.left - from.left) * share, (to.top - from.top) * share);
  if (other) {
    const factor = Math.max(distance(to, other), 1) / Math.max(distance(from, other), 1);
    camera.zoom(factor, (to.left + other.left) / 2, (to.top + other.top) / 2);
  }
}

function release(event) {
  pointers.delete(event.pointerId);
  if (pointers.size === 0) canvas.classList.remove('dragging');
}

/** A pinch on a trackpad arrives as small turns of the wheel with the control key down. */
function turnWheel(event) {
  event.preventDefault();
  const doublings = (-event.deltaY / WHEEL_PER_DOUBLING[event.deltaMode]) * (event.ctrlKey ? 3 : 1);
  camera.zoom(2 ** clamp(doublings, -1, 1), event.offsetX, event.offsetY);
}
