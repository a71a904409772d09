// Opening and closing the panels, of which one shows at a time.

import { camera } from './camera.js';
import { byId } from './dom.js';
import { state, update, watch } from './state.js';

const NAMES = ['column', 'edits'];

export function startPanels() {
  for (const name of NAMES) byId(`${name}-close`).addEventListener('click', close);
  addEventListener('keydown', ({ key }) => key === 'Escape' && close());
  watch(['panel'], () => {
    for (const name of NAMES) byId(`${name}-panel`).hidden = state.panel !== name;
  });
}

function close() {
  if (!state.panel) return;
  const opener = byId(state.panel === 'edits' ? 'edits-open' : 'map');
  const hadFocus = byId(`${state.panel}-panel`).contains(document.activeElement);
  update({ panel: null });
  if (hadFocus) opener.focus();
}

/** Returns the size of the map to the left of an open panel. On a phone the panel is under the map instead. */
export function uncoveredArea() {
  const panelLeft = state.panel ? byId(`${state.panel}-panel`).offsetLeft : 0;
  return { width: panelLeft || camera.width, height: camera.height };
}
