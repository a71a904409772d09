// Finding the commit of the chosen time, and returning to the present if history does not have it.

import { getJSON } from './api.js';
import { longTime, sentence } from './format.js';
import { setNotice } from './notices.js';
import { state, update, watch } from './state.js';
import { Task } from './task.js';

/** The map is redrawn at most this often while the slider is dragged. */
const PAUSE_MS = 120;

const findCommit = new Task(async (signal) => {
  if (state.time === null || !state.world) return;
  const { commit } = await getJSON('commit', { time: state.time }, signal);
  update({ commit });
  setNotice('past', null);
}, leavePast, PAUSE_MS);

export function startPast() {
  watch(['world', 'time', 'connected'], () => {
    if (state.time !== null) return findCommit.refresh();
    findCommit.cancel();
    update({ commit: null });
  });
}

/** Returns to the present because of an error, and says so. */
export function leavePast({ kind, message }) {
  if (kind === 'gone') return update({ commit: null }); // It is asked for again when the server returns.
  const reasons = {
    expired: ['That time is no longer in the history', `It does not reach back to ${longTime(state.time)}.`],
    historyOff: ['This world keeps no history', 'Its past cannot be shown.'],
  };
  const [title, reason] = reasons[kind] ?? ['The past cannot be shown', sentence(message)];
  setNotice('past', { title, text: `${reason} This is the world as it is now.` });
  update({ time: null });
}
