// A JSON value as a tree that can be folded. Branches are built when they open, so a large value costs little.

import { button, element, userText } from './dom.js';
import { count } from './format.js';

const PAGE = 100;
const OPEN_DEPTH = 3;
const OPEN_SIZE = 8;
const MAX_TEXT = 500;

/** Returns the tree of a named value. Folds maps paths to whether they are open, and outlives the tree. */
export function tree(name, value, path, folds) {
  return element('div', 'tree', node(name, value, [path], folds));
}

function node(name, value, path, folds) {
  const key = userText(name, 'key');
  if (value === null || typeof value !== 'object') return element('div', '', key, ': ', leaf(value));

  const entries = Array.isArray(value) ? value.map((item, i) => [`[${i}]`, item]) : Object.entries(value);
  const size = element('span', 'size', count(entries.length, Array.isArray(value) ? 'item' : 'field'));
  if (entries.length === 0) return element('div', '', key, ': ', size);

  const children = element('div', 'children');
  const branch = element('details', '', element('summary', '', key, ' ', size), children);
  const id = JSON.stringify(path);
  const fill = () => branch.open && !children.hasChildNodes() && addPage(children, entries, 0, path, folds);
  branch.open = folds.get(id) ?? (path.length <= OPEN_DEPTH && entries.length <= OPEN_SIZE);
  branch.addEventListener('toggle', () => {
    folds.set(id, branch.open);
    fill();
  });
  fill();
  return branch;
}

function addPage(parent, entries, from, path, folds) {
  const to = from + PAGE;
  parent.append(...entries.slice(from, to).map(([name, value]) => node(name, value, [...path, name], folds)));
  if (to >= entries.length) return;
  const more = button('link', () => {
    more.remove();
    addPage(parent, entries, to, path, folds);
  }, `Show more (${entries.length - to} left)`);
  parent.append(more);
}

function leaf(value) {
  if (typeof value !== 'string') return element('span', 'literal', String(value));
  const whole = userText(`"${value}"`, 'string');
  if (value.length <= MAX_TEXT) return whole;
  const start = element('span', '', userText(`"${value.slice(0, MAX_TEXT)}…`, 'string'), ' ');
  start.append(button('link', () => start.replaceWith(whole), 'Show all'));
  return start;
}
