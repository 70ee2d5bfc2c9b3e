// Keeps open the solutions and the code that a reader has opened, until the tab is closed.
{
  const folds = [...document.querySelectorAll("main details")];
  const key = `folds:${location.pathname}`;
  const opened = JSON.parse(sessionStorage.getItem(key)) ?? [];
  folds.forEach((fold, place) => (fold.open ||= opened[place]));
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(folds.map(({ open }) => open))));
}
