// The switch between the light and dark color schemes. The choice persists across reloads.

const STORAGE_KEY = "bloomlab-color-scheme";

/** Undefined if the browser blocks site data, in which case the getter throws. */
function getStorage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** @param {HTMLElement} button */
export function initTheme(button) {
  const { style } = document.documentElement;
  style.colorScheme = getStorage()?.getItem(STORAGE_KEY) ?? "";
  button.addEventListener("click", () => {
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    getStorage()?.setItem(STORAGE_KEY, style.colorScheme);
  });
}
