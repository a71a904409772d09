// Numbers, times and blocks as people read them.

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const dayAndMinute = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

export const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
export const blockName = (block) => block.name || (block.id === 0 ? 'air' : `block ${block.id}`);
export const longTime = (seconds) => dateAndTime.format(seconds * 1000);
export const shortTime = (seconds) => dayAndMinute.format(seconds * 1000);

/** Converts Unix seconds, or null, to the value of a datetime-local input. */
export function toLocalInput(seconds) {
  if (seconds === null) return '';
  const offset = new Date(seconds * 1000).getTimezoneOffset() * 60;
  return new Date((seconds - offset) * 1000).toISOString().slice(0, 19);
}

/** Converts the value of a datetime-local input to Unix seconds, or to null if it is incomplete. */
export function fromLocalInput(value) {
  const seconds = Math.floor(new Date(value).getTime() / 1000);
  return Number.isNaN(seconds) ? null : Math.max(seconds, 0);
}

/** Makes a sentence of a message from the server. It may start with a file's name, so its case is kept. */
export const sentence = (message) => (/[.!?]$/.test(message) ? message : `${message}.`);
