// Builds elements. Strings always become text nodes: nothing in the console parses markup.

/** @typedef {Record<string, any>} Attributes `on…` is a handler, and `vars` holds CSS variables. */

const HANDLERS = /** @type {const} */ (["onclick", "onchange"]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {...Child} children
 */
export function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces what an element holds. @param {Element} parent @param {...Child} children */
export function show(parent, ...children) {
  parent.replaceChildren(...nodes(children));
}

/**
 * Like `show`, but changes in place the elements that are already there, so that what is redrawn
 * every second keeps its focus and selection. The children must hold no state of their own.
 * @param {Element} parent @param {...Child} children
 */
export function render(parent, ...children) {
  const wanted = nodes(children);
  const present = [...parent.childNodes];
  wanted.forEach((node, index) => {
    if (index < present.length) update(present[index], node);
    else parent.append(node);
  });
  for (const extra of present.slice(wanted.length)) extra.remove();
}

/** @param {ChildNode} old @param {Node} next */
function update(old, next) {
  if (old.nodeName !== next.nodeName) {
    old.replaceWith(next);
  } else if (isElement(old) && isElement(next)) {
    for (const name of old.getAttributeNames()) {
      if (!next.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of next.attributes) {
      if (old.getAttribute(name) === value) continue;
      // The content security policy allows a style only through the object model.
      if (name === "style") old.style.cssText = value;
      else old.setAttribute(name, value);
    }
    for (const handler of HANDLERS) old[handler] = /** @type {any} */ (next[handler]);
    render(old, ...next.childNodes);
  } else if (old.nodeValue !== next.nodeValue) {
    old.nodeValue = next.nodeValue;
  }
}

/** @param {Node} node */
function isElement(node) {
  return node instanceof HTMLElement || node instanceof SVGElement;
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function fill(element, { vars = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) Object.assign(element, { [name]: value });
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
  element.append(...nodes(children));
  return element;
}

/** @param {Child[]} children @returns {Node[]} */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child instanceof Node) return [child];
    return child || child === 0 ? [document.createTextNode(String(child))] : [];
  });
}
