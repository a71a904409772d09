// The map: which tiles are in view, when they are drawn, and what is said about those that fail.

import { MAX_ZOOM, clamp, cover } from './axis.js';
import { camera } from './camera.js';
import { byId } from './dom.js';
import { showLand } from './extent.js';
import { sentence } from './format.js';
import { Layer } from './layer.js';
import { onPoll } from './live.js';
import { setNotice } from './notices.js';
import { paintBackground, paintHighlight, paintMarker, paintMissing, paintSeams, paintTiles } from './painter.js';
import { leavePast } from './past.js';
import { EDITS_FIELDS, VIEW_FIELDS, currentDimension, editsQuery, state, viewQuery, watch } from './state.js';

/** A screen that would need more tiles gets coarser ones. It is half of what a layer keeps. */
const MAX_VISIBLE = 192;

/** A wrapped axis that is narrower than this many pixels is drawn once, and not repeated. */
const MIN_LAP = 64;

const canvas = byId('map');

// A browser opens six connections to a server. One is left for the poll and the panels.
const land = new Layer('tile', 3, redraw);
const highlight = new Layer('highlight', 2, redraw);

let frame = null;

export function startMap() {
  const resize = () => camera.resize(canvas.clientWidth, canvas.clientHeight);
  new ResizeObserver(resize).observe(canvas);
  watch(['panel'], resize); // at once, for whoever opened it
  resize();
  watchPixelRatio();
  camera.onMove(redraw);

  watch(['dimension'], () => land.clear());
  watch(['world', 'dimension'], () => camera.setWrap(currentDimension() ?? { wrapX: 0, wrapZ: 0 }));
  watch(VIEW_FIELDS, () => land.setQuery(viewQuery()));
  watch(EDITS_FIELDS, () => {
    highlight.clear();
    highlight.setQuery(editsQuery());
  });
  watch(['column', 'panel', 'connected', 'empty'], redraw);
  onPoll((boxes) => {
    const pastIsUnchanged = state.time !== null && boxes !== null;
    land.invalidate(pastIsUnchanged ? [] : boxes, currentDimension());
    highlight.invalidate(boxes, currentDimension());
  });
}

/** The ratio changes when the window moves to another screen. */
function watchPixelRatio() {
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', watchPixelRatio, { once: true });
  redraw();
}

function redraw() {
  canvas.ariaBusy = 'true';
  frame ??= requestAnimationFrame(draw);
}

function draw() {
  frame = null;
  const ready = camera.placed && Boolean(currentDimension());
  const { zoom, places } = ready ? chooseTiles() : { zoom: 0, places: [] };
  land.setVisible(zoom, places);
  highlight.setVisible(zoom, editsQuery() ? places : []);

  paintBackground();
  const missing = land.visible.filter((tile) => tile.error && tile.query === null);
  places.filter(({ x, z }) => missing.some((tile) => tile.x === x && tile.z === z)).forEach(paintMissing);
  paintTiles(land, zoom, places);
  if (editsQuery()) paintHighlight(highlight, zoom, places);
  paintSeams();
  if (state.panel === 'column') paintMarker(state.column);

  canvas.ariaBusy = String(state.connected !== false && (!ready || land.loading || highlight.loading));
  reportProblems();
}

/** Chooses the finest zoom whose pixels are no smaller than the screen's, and lists its tiles from the centre. */
function chooseTiles() {
  const sharpest = Math.ceil(-Math.log2(camera.scale * Math.min(devicePixelRatio, 2)) - 1e-3);
  for (let zoom = clamp(sharpest, 0, MAX_ZOOM); ; zoom++) {
    const columns = coverScreen(camera.x, camera.width, zoom, camera.wrapX);
    const rows = coverScreen(camera.z, camera.height, zoom, camera.wrapZ);
    if (distinct(columns) * distinct(rows) > MAX_VISIBLE) continue;
    const places = columns.flatMap((column) =>
      rows.map((row) => ({ x: column.index, z: row.index, startX: column.start, startZ: row.start, width: column.length, depth: row.length })),
    );
    return { zoom, places: places.sort((a, b) => distanceFromCentre(a) - distanceFromCentre(b)) };
  }
}

function coverScreen(centre, pixels, zoom, wrap) {
  if (wrap && wrap * camera.scale < MIN_LAP) return cover(0, wrap, zoom, wrap);
  const reach = pixels / 2 / camera.scale;
  return cover(centre - reach, centre + reach, zoom, wrap);
}

const distinct = (pieces) => new Set(pieces.map(({ index }) => index)).size;

function distanceFromCentre({ startX, startZ, width, depth }) {
  return Math.hypot(startX + width / 2 - camera.x, startZ + depth / 2 - camera.z);
}

function reportProblems() {
  const lostPast = land.visible.find(({ error }) => ['expired', 'historyOff'].includes(error?.kind));
  if (lostPast && state.time !== null) return leavePast(lostPast.error);

  setNotice('damaged', land.visible.some((tile) => tile.damaged) && {
    title: 'Part of this area is damaged',
    text: 'The hatched land cannot be read. Run “voxeldb verify” to see what is affected.',
    severe: true,
  });
  reportFailure(land, 'Part of the map cannot be drawn');
  reportFailure(highlight, 'Some edits cannot be highlighted');

  const nothing = land.visible.length > 0 && land.visible.every((tile) => tile.query !== null && !tile.image);
  setNotice('nothing', nothing && state.empty === false && {
    title: state.time === null && state.below === null ? 'Nothing is stored here' : 'Nothing is here at this time or height',
    action: { label: 'Show the land', run: () => showLand('start') },
  });
}

/** The poll reports a server that has gone, so that is not said again for its tiles. */
function reportFailure(layer, title) {
  const failed = state.connected && layer.visible.find(({ error }) => error && error.kind !== 'gone');
  setNotice(title, failed && { title, text: sentence(failed.error.message), severe: true });
}
