// The bar under the map: the time slider, or the line that says how to turn history on.

import { byId, setCommand, setText, setValue } from './dom.js';
import { fromLocalInput, longTime, shortTime, toLocalInput } from './format.js';
import { state, update, watch } from './state.js';

/** The slider has at most this many steps, so that an arrow key moves it visibly. */
const MAX_STEPS = 500;

const slider = byId('slider');
const exactTime = byId('time');

let period = null; // the history that the slider spans, which stands still during a drag
let dragging = false;

export function startTimeline() {
  slider.addEventListener('input', () => {
    const fraction = slider.valueAsNumber / Number(slider.max);
    update({ time: fraction === 1 ? null : Math.round(period.oldest + fraction * (period.newest - period.oldest)) });
  });
  slider.addEventListener('pointerdown', () => (dragging = true));
  for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => (dragging = false));

  // A time is out of range while its year is being typed, so that is refused only when the user is done.
  exactTime.addEventListener('input', () => chooseExactTime((time) => time >= state.history.oldest));
  exactTime.addEventListener('keydown', ({ key }) => key === 'Enter' && chooseExactTime(() => true));
  exactTime.addEventListener('blur', show);

  byId('now').addEventListener('click', () => {
    update({ time: null });
    slider.focus();
  });
  watch(['world', 'history', 'time'], show);
}

function chooseExactTime(accept) {
  const time = fromLocalInput(exactTime.value);
  if (time !== null && accept(time)) update({ time: time < state.history.newest ? time : null });
}

function show() {
  const { world, history, time } = state;
  byId('timeline').hidden = !history;
  byId('no-history').hidden = !world || Boolean(history);
  const [, hint, command] = (world?.historyHint ?? '').match(/^(.*?)(voxeldb history .*)?$/s);
  setText(byId('history-hint'), hint);
  setCommand(byId('history-command'), command ?? '');
  if (!history) return;

  if (!dragging) {
    period = history;
    const seconds = Math.max(period.newest - period.oldest, 1);
    const steps = Math.min(seconds, MAX_STEPS);
    slider.max = steps;
    slider.value = time === null ? steps : Math.min(Math.round((steps * (time - period.oldest)) / seconds), steps - 1);
  }
  slider.ariaValueText = time === null ? 'Now' : longTime(time);
  setText(byId('oldest'), shortTime(period.oldest));
  setValue(exactTime, toLocalInput(time ?? history.newest));
  byId('now').disabled = time === null;
  byId('timeline').classList.toggle('past', time !== null);
}
