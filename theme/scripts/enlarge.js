// Figures shrink to fit the page, so each gets a button that opens it at a legible size.
{
  const viewer = document.createElement("dialog");
  viewer.className = "viewer";
  viewer.ariaLabel = "Enlarged figure";
  viewer.innerHTML = '<form method="dialog"><button class="btn btn-sm">Close</button></form><div></div>';
  viewer.addEventListener("click", ({ target }) => target === viewer && viewer.close());
  document.body.append(viewer);

  for (const image of document.querySelectorAll("main img")) {
    const button = document.createElement("button");
    button.className = "enlarge btn btn-sm";
    button.textContent = "Enlarge";
    button.addEventListener("click", () => {
      const { src, alt } = image;
      viewer.lastChild.replaceChildren(Object.assign(new Image(), { src, alt }));
      viewer.showModal();
      viewer.lastChild.scrollTo(0, 0);
    });
    image.after(button);
  }
}
