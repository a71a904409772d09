// The panel that chooses an actor and a period, and shows the command that would undo those edits.

import { getJSON } from './api.js';
import { camera } from './camera.js';
import { byId, setCommand, setText, setValue } from './dom.js';
import { count, fromLocalInput, sentence, toLocalInput } from './format.js';
import { onPoll } from './live.js';
import { uncoveredArea } from './panels.js';
import { EDITS_FIELDS, editsQuery, periodIsReversed, state, update, watch } from './state.js';
import { Task } from './task.js';

/** Counting edits is costly, so a busy world has them counted at most this often. */
const RECOUNT_MS = 1500;

const actorList = byId('actor');
const periods = [...byId('periods').children];
const custom = byId('custom');

let actors = [];
let box = null; // around the edits that were counted
let chosen = { period: null, since: null }; // the button that was pressed last, and the start that it gave

const isOpen = () => state.panel === 'edits' && Boolean(state.history);

const loadActors = new Task(async (signal) => {
  if (!isOpen()) return;
  const answer = await getJSON('actors', {}, signal);
  actors = answer.actors ?? [];
  showActors();
  if (answer.more) showActorsNote('Not all actors are listed. Click a column to find one by their edits.');
  else showActorsNote(actors.length === 0 ? 'No edit has an actor yet. A game names them with Tx.SetActor.' : '');
}, ({ kind, message }) => kind === 'gone' || showActorsNote(sentence(message)), RECOUNT_MS);

const countEdits = new Task(async (signal) => {
  if (!isOpen() || !editsQuery()) return;
  const undo = await getJSON('undo', editsQuery(), signal);
  if (undo.edits === 0 && !undo.more) showResult('They have no edits in this dimension and period.');
  else showResult(`${undo.more ? 'At least ' : ''}${count(undo.edits, 'edit')}`, undo);
}, (error) => showResult(sentence(error.message)), RECOUNT_MS);

export function startEdits() {
  byId('edits-open').addEventListener('click', () => {
    update({ panel: isOpen() ? null : 'edits' });
    if (isOpen()) actorList.focus();
  });
  actorList.addEventListener('change', () => update({ actor: actorList.value }));
  for (const period of periods) period.addEventListener('click', () => choosePeriod(period));
  for (const end of ['since', 'until']) {
    byId(end).addEventListener('change', () => update({ [end]: fromLocalInput(byId(end).value) }));
  }
  byId('edits-show').addEventListener('click', () => camera.fit(box, uncoveredArea()));
  byId('undo-copy').addEventListener('click', copyCommand);

  watch(['world'], () => state.history || update({ actor: '', panel: state.panel === 'edits' ? null : state.panel }));
  watch(['world', 'actor'], showActors);
  watch(['world', 'since', 'until'], showPeriod);
  watch(['world', 'panel', 'connected'], () => loadActors.restart());
  watch([...EDITS_FIELDS, 'panel', 'connected'], recount);
  onPoll((boxes) => {
    if (boxes?.length === 0) return;
    loadActors.refresh();
    countEdits.refresh();
  });
}

function recount() {
  byId('edits-open').ariaExpanded = String(isOpen());
  if (periodIsReversed()) showResult('The period ends before it starts.');
  else showResult(state.actor ? 'Counting…' : 'Choose an actor to see their edits on the map.');
  countEdits.restart();
}

function choosePeriod(period) {
  const seconds = Number(period.dataset.seconds);
  chosen = { period, since: seconds ? state.history.newest - seconds : null };
  if (period !== custom) update({ since: chosen.since, until: null });
  showPeriod();
}

function pressedPeriod() {
  if (chosen.period === custom || state.until !== null) return custom;
  if (state.since === null) return periods.find((period) => period.dataset.seconds === '');
  return state.since === chosen.since ? chosen.period : custom;
}

function showPeriod() {
  const { since, until } = state;
  for (const period of periods) period.ariaPressed = String(period === pressedPeriod());
  byId('custom-period').hidden = pressedPeriod() !== custom;
  setValue(byId('since'), toLocalInput(since));
  setValue(byId('until'), toLocalInput(until));
}

function showActors() {
  const listed = [{ id: '', name: 'Nobody' }, ...actors];
  if (!listed.some(({ id }) => id === state.actor)) listed.push({ id: state.actor, name: nameOf(state.actor) });
  const unchanged = listed.length === actorList.length && listed.every(({ id }, i) => actorList[i].value === id);
  if (!unchanged) actorList.replaceChildren(...listed.map(({ id, name }) => new Option(name, id)));
  actorList.value = state.actor;
  setText(byId('edits-label'), state.actor ? actorList.selectedOptions[0].text : 'Edits by…');
  byId('edits-open').classList.toggle('active', state.actor !== '');
}

/** An id is a percent-encoded name, which need not be UTF-8. */
const nameOf = (id) => new URLSearchParams(`name=${id.replace(/[&+]/g, encodeURIComponent)}`).get('name');

function showActorsNote(text) {
  setText(byId('actors-note'), text);
  byId('actors-note').hidden = !text;
}

function showResult(text, undo = null) {
  box = undo?.box;
  setText(byId('edits-count'), text);
  byId('edits-count').className = undo ? 'found' : 'note';
  byId('edits-show').hidden = !box;
  byId('undo').hidden = !undo;
  if (byId('undo-command').textContent !== undo?.command) setText(byId('undo-copy'), 'Copy');
  setCommand(byId('undo-command'), undo?.command ?? '');
}

/** The clipboard is only open to secure pages. Elsewhere the command is selected, for the user to copy. */
async function copyCommand() {
  const command = byId('undo-command');
  try {
    await navigator.clipboard.writeText(command.textContent);
    setText(byId('undo-copy'), 'Copied');
  } catch {
    getSelection().selectAllChildren(command);
    setText(byId('undo-copy'), 'Selected');
  }
}
