// The poll that keeps the page in step with the world, and notices when the server goes or returns.

import { ApiError, getJSON, sleep } from './api.js';
import { sentence } from './format.js';
import { setNotice } from './notices.js';
import { state, update } from './state.js';

const POLL_MS = 500;
const RETRY_MS = 1000;
const TIMEOUT_MS = 20000;

const TITLES = { gone: 'The world cannot be reached', refused: 'This link no longer works' };

const listeners = [];
let cursor = null;

/** Calls a listener after each poll with the boxes that changed, or with null if anything may have. */
export function onPoll(listener) {
  listeners.push(listener);
}

export async function startPolling() {
  for (;;) {
    try {
      await (cursor === null ? loadWorld(true) : poll());
      update({ connected: true });
      setNotice('connection', null);
    } catch (error) {
      if (error instanceof ApiError) reportFailure(error);
      else reportError(error);
    }
    await sleep(state.connected ? POLL_MS : RETRY_MS);
    while (document.hidden) await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
  }
}

const ask = (route, parameters) => getJSON(route, parameters, AbortSignal.timeout(TIMEOUT_MS));

/** Loads the description of the world. To start afresh is to take its cursor, and distrust all that is loaded. */
async function loadWorld(afresh) {
  const world = await ask('world', {});
  const reloading = afresh && state.world !== null;
  if (afresh) cursor = world.cursor;
  update({ world, history: world.history });
  if (reloading) for (const listener of listeners) listener(null);
}

async function poll() {
  const { dimension } = state;
  let changes;
  try {
    changes = await ask('changes', { dimension, since: cursor });
  } catch (error) {
    if (error.kind === 'noDimension') return loadWorld(true);
    throw error;
  }
  if (dimension !== state.dimension) return; // The next poll asks about the new one, from the same cursor.
  if (changes.reset) return loadWorld(true);
  if (changes.world || Boolean(changes.history) !== Boolean(state.history)) await loadWorld(false);
  else update({ history: changes.history });
  cursor = changes.cursor;
  for (const listener of listeners) listener(changes.boxes ?? []);
}

function reportFailure({ kind, message }) {
  update({ connected: false });
  const outlook = state.world ? 'The map shows what was last loaded, and will catch up by itself.' : 'This page keeps trying.';
  const title = TITLES[kind] ?? 'The world cannot be read';
  const cause = sentence(message.replace(`${title.toLowerCase()}: `, ''));
  setNotice('connection', { title, text: kind === 'refused' ? cause : `${cause} ${outlook}`, severe: true });
}
