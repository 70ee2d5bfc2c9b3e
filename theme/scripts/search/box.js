// Puts Pagefind's search box on the page, with a button in the sidebar and one in a phone's bar.
PagefindComponents.configureInstance("default", { bundlePath: new URL(".", import.meta.url).pathname });

const add = (selector, place, html) => document.querySelector(selector)?.insertAdjacentHTML(place, html);
add("body", "beforeend", "<pagefind-modal></pagefind-modal>");
add(".sidebar-menu-container", "beforebegin", '<pagefind-modal-trigger shortcut="/"></pagefind-modal-trigger>');
add(".quarto-secondary-nav > div", "beforeend", "<pagefind-modal-trigger compact hide-shortcut></pagefind-modal-trigger>");

// A hit may lie on this very page, and then nothing else would close the box.
const modal = document.querySelector("pagefind-modal");
modal.addEventListener("click", ({ target, ctrlKey, metaKey }) => {
  if (target.closest("a") && !ctrlKey && !metaKey) modal.close();
});
