// What the page shows, apart from the camera. Controls call update, and whatever depends on a field watches it.

export const state = {
  world: null, // the answer of api/world
  history: null, // {oldest, newest}, or null if there is none
  connected: null, // whether the last poll was answered
  empty: null, // whether the dimension has no land, once that is known
  dimension: '',
  below: null,
  time: null, // Unix seconds, or null for the present
  commit: null, // of that time, once it is known
  column: null, // the selected {x, z}
  actor: '', // the id of the actor whose edits are highlighted
  since: null,
  until: null,
  panel: null, // 'column', 'edits' or null
};

const watchers = [];

export function watch(fields, onChange) {
  watchers.push({ fields, onChange });
}

export function update(changes) {
  const changed = Object.keys(changes).filter((field) => state[field] !== changes[field]);
  Object.assign(state, changes);
  for (const { fields, onChange } of watchers) {
    if (fields.some((field) => changed.includes(field))) onChange();
  }
}

/** Returns the description of the chosen dimension, or undefined if the world has none such. */
export function currentDimension() {
  return state.world?.dimensions.find(({ name }, i) => state.dimension === (i === 0 ? '' : name));
}

/** The fields that viewQuery depends on. */
export const VIEW_FIELDS = ['world', 'dimension', 'below', 'time', 'commit'];

/** Returns the parameters that choose what the map shows, or null while they are not known. */
export function viewQuery() {
  if (!currentDimension() || (state.time !== null && state.commit === null)) return null;
  return { dimension: state.dimension, below: state.below, at: state.time === null ? null : state.commit };
}

/** The fields that editsQuery depends on. */
export const EDITS_FIELDS = ['world', 'dimension', 'actor', 'since', 'until'];

/** Returns the parameters that choose the edits to highlight, or null if there are none. */
export function editsQuery() {
  const { dimension, actor, since, until } = state;
  return currentDimension() && state.history && actor && !periodIsReversed() ? { dimension, actor, since, until } : null;
}

export const periodIsReversed = () => state.since !== null && state.until !== null && state.since > state.until;
