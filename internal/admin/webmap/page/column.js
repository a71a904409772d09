// The panel that describes one column.

import { getJSON } from './api.js';
import { touches } from './axis.js';
import { camera } from './camera.js';
import { button, byId, element, userText } from './dom.js';
import { blockName, count, longTime, sentence } from './format.js';
import { onPoll } from './live.js';
import { uncoveredArea } from './panels.js';
import { VIEW_FIELDS, currentDimension, state, update, viewQuery, watch } from './state.js';
import { Task } from './task.js';
import { tree } from './tree.js';

const content = byId('column');
const folds = new Map();

const load = new Task(async (signal) => {
  if (state.panel !== 'column' || !viewQuery()) return;
  content.ariaBusy = 'true';
  show(describe(await getJSON('column', { ...viewQuery(), ...state.column }, signal)));
}, (error) => show([problem(error.message)]));

/** Opens the panel on a column, and moves the map if the panel would cover it. */
export function selectColumn(column) {
  update({ column, panel: 'column' });
  const { left, top } = camera.locate(column);
  const { width, height } = uncoveredArea();
  const margin = 48;
  const right = width < camera.width && left > width - margin ? width - 2 * margin - left : 0;
  const down = height < camera.height && top > height - margin ? height / 2 - top : 0;
  if (right || down) camera.pan(right, down);
}

export function startColumn() {
  watch(['column'], () => {
    folds.clear();
    show([note('Loading…')]);
    if (state.column) byId('column-title').textContent = `Column ${state.column.x}, ${state.column.z}`;
  });
  watch([...VIEW_FIELDS, 'column', 'panel', 'connected'], () => load.restart());
  onPoll((boxes) => {
    if (state.panel !== 'column') return;
    const touched = (box) => touches(box, state.column.x, state.column.z, 1, currentDimension());
    if (!boxes || boxes.some(touched)) load.refresh();
  });
}

let shownText = null;

/** Replaces the content only if it differs, so that a change nearby does not take the focus or a selection. */
function show(parts) {
  const next = element('div', '', ...parts);
  if (next.textContent !== shownText) {
    shownText = next.textContent;
    content.replaceChildren(...next.childNodes);
  }
  content.ariaBusy = 'false';
}

const note = (...text) => element('p', 'note', ...text);
const problem = (message) => element('p', 'problem', sentence(message));
const section = (title, ...parts) => element('section', '', element('h3', '', title), ...parts);

function describe(column) {
  const components = column.components ?? [];
  const edits = column.edits ?? [];
  const problems = column.problems ?? [];
  return [
    ...problems.map(problem),
    column.block ? surface(column) : problems.length === 0 && note('There is no block to show in this column.'),
    components.length > 0 && section('Components', ...components.map(component), column.moreComponents && note('There are more than can be shown.')),
    Boolean(state.history) && section(
      'Latest edits',
      edits.length > 0 ? element('ol', 'edits', ...edits.map(edit)) : note('The history has no edits of this column.'),
      column.moreEdits && note('“voxeldb log” lists the older ones.'),
    ),
  ];
}

function surface({ block, y, meta, sunlight, blocklight }) {
  const facts = { Height: y, Id: block.id, Meta: meta, Sunlight: sunlight, 'Block light': blocklight };
  const fact = ([name, value]) => element('div', '', element('dt', '', name), element('dd', '', String(value)));
  return element('section', '', element('p', 'block', userText(blockName(block))), element('dl', 'facts', ...Object.entries(facts).map(fact)));
}

function component({ name, y, block, bytes, value }) {
  const owner = y === null ? note('Of the chunk') : note(block ? userText(blockName(block)) : 'Block', ` at y ${y}`);
  const body = value === undefined
    ? note(userText(name), ` is too large to show (${count(bytes, 'byte')}).`)
    : tree(name, value, `${y} ${name}`, folds);
  return element('div', 'component', owner, body);
}

function edit({ actor, time, y, before, after, components, undo }) {
  const who = actor.id ? button('link', () => highlightActor(actor.id), userText(actor.name)) : element('span', '', 'Anonymous');
  if (actor.id) who.title = 'Highlight their edits';
  const when = button('link when', () => update({ time: Math.max(time - 1, state.history.oldest) }), longTime(time));
  when.title = 'Show the map just before this edit';

  const what = element('p', '', element('span', 'note', `y ${y} · ${undo ? 'undo · ' : ''}`));
  if (before?.id !== after.id) what.append(userText(before ? blockName(before) : 'unknown'), ' → ', userText(blockName(after)));
  else what.append(userText(blockName(after)), ' changed');
  if (components?.length > 0) what.append(element('span', 'note', ' · ', userText(components.join(', '))));
  return element('li', '', who, when, what);
}

function highlightActor(actor) {
  update({ actor, since: null, until: null, panel: 'edits' });
  byId('actor').focus();
}
