// Keeps a reader's edits in this browser, for each page and cell.
const key = (id) => `live:${location.pathname}#${id}`;

export function savedDraft(id) {
  try {
    return localStorage.getItem(key(id));
  } catch {
    return null; // storage is turned off
  }
}

// Saves the code, or forgets it if it is null. Returns whether the browser agreed.
export function saveDraft(id, code) {
  try {
    if (code === null) localStorage.removeItem(key(id));
    else localStorage.setItem(key(id), code);
    return true;
  } catch {
    return false;
  }
}

// Follows other tabs, so that an old copy of the page cannot overwrite newer work.
export function watchDraft(id, listen) {
  addEventListener("storage", (event) => event.key === key(id) && listen(savedDraft(id)));
  addEventListener("pageshow", ({ persisted }) => persisted && listen(savedDraft(id)));
}
