// Finding and making elements. Nothing on the page is parsed as markup, so users' text stays text.

export const byId = (id) => document.getElementById(id);

/** Makes an element. Strings become text nodes, and children that are null or false are left out. */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

/** Isolates users' text, so that a right-to-left name does not reorder the words around it. */
export const userText = (text, className = '') => element('bdi', className, text);

export function button(className, onClick, ...children) {
  const made = element('button', className, ...children);
  made.addEventListener('click', onClick);
  return made;
}

/** Sets a text only if it differs, which keeps a selection and does not repeat an announcement. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Sets a command line, with each word in an element that the style keeps on one line. */
export function setCommand(target, command) {
  if (target.textContent !== command) target.replaceChildren(...command.split(/(?<= )/).map((word) => element('span', '', word)));
}

/** Sets the value of an input, unless the user is editing it. */
export function setValue(input, value) {
  if (input !== document.activeElement) input.value = value;
}
