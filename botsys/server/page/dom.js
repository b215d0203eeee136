// Build elements. Strings only ever become text nodes, so no name can become markup.

/** `h("p.note", {title: "…"}, ...children)`. The properties are optional; null children vanish. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (rest[0]?.constructor === Object) Object.assign(element, rest.shift());
  return fill(element, rest);
}

export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false);
  element.replaceChildren(...shown);
  return element;
}

export const card = (title, ...children) => h("section.card", h("h2", title), children);

/** `lines` are [head, rest] pairs, or false. */
export function rulesList(lines) {
  const item = ([head, rest]) => h("li", h("b", head), " ", rest);
  return h("ol.rules", lines.filter(Boolean).map(item));
}

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

export const checkbox = (label, properties) =>
  h("label.check", h("input", { type: "checkbox", ...properties }), label);

export const numberInput = (name, value, min, max, properties = { required: true }) =>
  h("input", { type: "number", name, value, min, max, ...properties });

/** `options` are [value, label] pairs. */
export function select(options, properties = {}) {
  const choices = options.map(([value, label]) => new Option(label, value));
  return Object.assign(h("select", choices), properties);
}

/** A button or form whose action runs once at a time, and says so if it fails. */
export const button = (selector, label, action) =>
  h(`button${selector}`, { type: "button", onclick: attempt(action) }, label);

export const form = (selector, action, ...children) =>
  h(`form${selector}`, { onsubmit: attempt(action) }, children);

function attempt(action) {
  return async (event) => {
    const element = event.currentTarget;
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action(element.elements);
    } catch (error) {
      notify(error.message);
    } finally {
      element.ariaBusy = null;
    }
  };
}

let noticeTimer;

export function notify(text) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), 6000);
}

/** Show a log's lines, and follow its end unless the reader has scrolled back. */
export function showLog(log, lines) {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  const text = lines.join("\n");
  log.hidden = !text;
  if (log.textContent !== text) log.textContent = text;
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

/** Build the current view afresh. */
export const redraw = () => dispatchEvent(new HashChangeEvent("hashchange"));

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export const isCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Whether this letter was pressed by itself, and not typed into a field. */
export function isKey({ key, target, repeat, ctrlKey, metaKey, altKey }, letter) {
  const isTyped = target.matches("[type=text], [type=number], select");
  return key?.toLowerCase() === letter && !(repeat || ctrlKey || metaKey || altKey || isTyped);
}

export function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
