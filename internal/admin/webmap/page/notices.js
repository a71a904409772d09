// Messages over the map. Each has a key, so that a lasting problem is said once.

import { button, byId, element } from './dom.js';

const shown = new Map();

/**
 * Shows the notice {title, text, severe, action: {label, run}}, of which only the title is needed.
 * Anything falsy removes it. One that the user has dismissed stays away until it changes.
 */
export function setNotice(key, notice) {
  const content = notice ? JSON.stringify(notice) : undefined;
  if (shown.get(key)?.content === content) return;
  shown.get(key)?.node.remove();
  shown.delete(key);
  if (!notice) return;

  const { title, text, severe, action } = notice;
  const node = element('div', severe ? 'notice floating severe' : 'notice floating');
  node.append(
    element('p', '', element('strong', '', title), text ? element('span', 'note', text) : null),
    action ? button('button', action.run, action.label) : dismissButton(node),
  );
  shown.set(key, { content, node });
  byId('notices').append(node);
}

function dismissButton(node) {
  const dismiss = button('icon', () => node.remove(), byId('column-close').firstElementChild.cloneNode(true));
  dismiss.ariaLabel = 'Dismiss';
  return dismiss;
}
