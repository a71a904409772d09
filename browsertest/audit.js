// Runs in the page, and lists what is off the screen, unlabelled, covered or too faint to read.

function findFaults() {
  const faults = [];
  for (const element of document.body.querySelectorAll('*')) {
    if (!element.checkVisibility() || element.closest('svg, option')) continue;
    const fault = (problem) => faults.push(`${element.outerHTML.slice(0, 80)} ${problem}`);
    const box = element.getBoundingClientRect();
    const scrolls = element.parentElement.closest('.content');
    if (box.left < 0 || box.right > innerWidth + 0.5 || (!scrolls && box.bottom > innerHeight + 0.5)) fault('is off the screen');

    if (element.matches('button, input, select, canvas') && !element.disabled) {
      if (!(element.ariaLabel || element.labels?.[0]?.textContent || (element.matches('button') && element.innerText))) fault('has no label');
      const onTop = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
      if (!scrolls && !element.matches('canvas') && !element.contains(onTop)) fault('is covered');
    }
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (hasText && contrast(element) < 4.5) fault('has too little contrast');
  }
  return faults;
}

/** The contrast ratio of WCAG 2, against the nearest opaque background. */
function contrast(element) {
  let behind = element;
  while (!getComputedStyle(behind).backgroundColor.startsWith('rgb(')) behind = behind.parentElement;
  const [a, b] = [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor].map(luminance);
  return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
}

function luminance(colour) {
  const linear = (channel) => (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4);
  const [r, g, b] = colour.match(/[\d.]+/g).map((channel) => linear(channel / 255));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}
