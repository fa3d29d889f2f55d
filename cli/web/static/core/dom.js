// Helpers that build DOM elements and update them in place. Text only ever becomes a text node, so it cannot inject
// markup.

export const byId = (id) => document.getElementById(id);

export const hasTouchScreen = () => matchMedia("(pointer: coarse)").matches;

// Flattens nested children into DOM nodes. Falsy ones other than 0 are dropped, so that `entry.note && html(...)`
// works.
const toNodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

// Gives `element` its attributes, click handler and children, and returns it. False and null attributes are left out.
function fill(element, { onclick, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.onclick = onclick;
  element.append(...toNodes(children));
  return element;
}

// Builds an HTML element. Its children may be nodes, text, falsy values (which are dropped), or arrays of these.
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Builds a button that does not submit its form. `spoken` is a fuller label for screen readers, such as "Hit: Lucian".
export const button = (label, onclick, spoken) =>
  html("button", { type: "button", "data-key": label, "aria-label": spoken, onclick }, label);

// Builds a form's main button, which submits the form.
export const primaryButton = (label) => html("button", { class: "primary" }, label);

export const row = (...children) => html("div", { class: "row" }, children);

// Builds a paragraph with the CSS class `kind`. If `text` is empty, it returns that falsy value instead.
export const paragraph = (text, kind) => text && html("p", { class: kind }, text);

// Builds the placeholder that is shown until a response arrives.
export const loading = () => paragraph("Reading the chronicle…", "empty");

export const badge = (text) => html("span", { class: `badge ${text.toLowerCase()}` }, text);

export const labelled = (label, control) => html("label", { class: "field" }, label, control);

export const option = (value, label = value) => html("option", { value, "data-key": value }, label);

// Returns what `render` matches an old node to a new one by.
const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

// Makes `children` the content of `parent`. An existing node with the same tag and data-key is updated in place, so
// that focus, selection and scrolling survive a refresh.
export function render(parent, ...children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(identity(node))) spare.set(identity(node), []);
    spare.get(identity(node)).push(node);
  }
  const wanted = toNodes(children).map((fresh) => patch(spare.get(identity(fresh))?.shift(), fresh));
  for (const node of [...spare.values()].flat()) node.remove();
  wanted.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

// Gives the node `old` the attributes, click handler and content of `fresh`. Returns `old`, or `fresh` if there is
// none.
function patch(old, fresh) {
  if (!old) return fresh;
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  render(old, [...fresh.childNodes]);
  return old;
}
