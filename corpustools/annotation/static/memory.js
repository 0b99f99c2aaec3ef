// What the browser keeps for this link. Where it may keep nothing, that lasts until the tab is closed.

const inTab = new Map();
const keyOf = (name, anyLink) => `corpustools ${anyLink ? "" : location.pathname} ${name}`;

export const lasts = (name) => !inTab.has(keyOf(name));

export function recall(name, { anyLink = false } = {}) {
  const key = keyOf(name, anyLink);
  try {
    return inTab.has(key) ? inTab.get(key) : JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function remember(name, value, { anyLink = false } = {}) {
  const key = keyOf(name, anyLink);
  try {
    localStorage.setItem(key, JSON.stringify(value));
    inTab.delete(key);
  } catch {
    inTab.set(key, value);
  }
}
