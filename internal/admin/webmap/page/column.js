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

/** The pixels to keep between the panel and its column. */
const MARGIN = 64;

const content = byId('column');
const folds = new Map();

const load = new Task(async (signal) => {
  if (state.panel !== 'column' || !viewQuery()) return;
  content.ariaBusy = 'true';
  show(describe(await getJSON('column', { ...viewQuery(), ...state.column }, signal)));
}, (error) => show([problem('This column cannot be read', error.message)]));

/** Opens the panel on a column, and moves the map if the panel would cover it. */
export function selectColumn(column) {
  const heightBefore = camera.height;
  update({ column, panel: 'column' });
  const { left, top } = camera.locate(column);
  const { width, height } = uncoveredArea();
  if (width < camera.width && left > width - MARGIN) camera.pan(width - MARGIN - left, 0);
  if (height < heightBefore) camera.pan(0, height / 2 - top);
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
const problem = (title, message) => element('p', 'problem note', element('strong', '', title), sentence(message));
const section = (title, ...parts) => element('section', '', element('h3', '', title), ...parts);

function describe(column) {
  const cells = [...Map.groupBy(column.components ?? [], ({ y }) => y).values()];
  const edits = column.edits ?? [];
  const problems = column.problems ?? [];
  return [
    ...problems.map((message) => problem(column.block ? 'Part of this column cannot be read' : 'This column cannot be read', message)),
    column.block ? surface(column) : problems.length === 0 && note('There is no block to show in this column.'),
    cells.length > 0 && section('Components', ...cells.map(componentsOfCell), column.moreComponents && note('There are more than can be shown.')),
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
  const [, name, blockState] = blockName(block).match(/^(.+?)(\[.*\])?$/s); // such as "oak_log[axis=y]"
  const heading = element('p', 'block', userText(name), blockState ? userText(blockState, 'note') : null);
  return element('section', '', heading, element('dl', 'facts', ...Object.entries(facts).map(fact)));
}

function componentsOfCell(components) {
  const [{ y, block }] = components;
  const owner = y === null ? note('Of the chunk') : note(block ? userText(blockName(block)) : 'Block', ` at y ${y}`);
  const body = ({ name, bytes, value }) =>
    value === undefined ? note(userText(name), ` is too large to show (${count(bytes, 'byte')}).`) : tree(name, value, `${y} ${name}`, folds);
  return element('div', 'component', owner, ...components.map(body));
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
