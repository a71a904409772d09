// The map of a voxeldb world. Its parts share the fields of state.js and the position of camera.js.

import { startColumn } from './column.js';
import { startEdits } from './edits.js';
import { startExtent } from './extent.js';
import { startFragment } from './fragment.js';
import { startGestures } from './gestures.js';
import { startKeyboard } from './keyboard.js';
import { startPolling } from './live.js';
import { startMap } from './map.js';
import { startPanels } from './panels.js';
import { startPast } from './past.js';
import { startReadout } from './readout.js';
import { startTimeline } from './timeline.js';
import { startToolbar } from './toolbar.js';

startToolbar();
startPanels();
startMap();
startExtent();
startPast();
startTimeline();
startColumn();
startEdits();
startReadout();
startGestures();
startKeyboard();

// These two set the state, so they start when everything is watching it.
startFragment();
startPolling();
