// Keeps Quarto's link previews out of the reader's way. Quarto opens one when its text
// arrives, even if the reader has moved on by then, and nothing closes it after that.
{
  let dismissed = null;
  let usingKeys = false;
  const isAt = (link) => link.matches(usingKeys ? ":focus" : ":focus, :hover");

  tippy.setDefaultProps({
    onShow({ reference, popper }) {
      // A preview of an editor is only a copy, and would swallow what was typed there.
      popper.querySelectorAll("[contenteditable]").forEach((copy) => (copy.contentEditable = false));
      return reference !== dismissed && isAt(reference);
    },
  });

  addEventListener("pointermove", () => (usingKeys = false));
  addEventListener("pointerdown", () => (usingKeys = false));
  addEventListener("pointerover", () => usingKeys || (dismissed = null));

  addEventListener("keydown", ({ key }) => {
    usingKeys = true;
    if (key !== "Escape") return;
    document.activeElement.closest("[data-tippy-root]")?._tippy.reference.focus();
    dismissed = document.activeElement;
    tippy.hideAll({ duration: 0 });
  });

  addEventListener("focusin", ({ target }) => {
    dismissed = null;
    tippy.hideAll({ duration: 0, exclude: target.closest("[data-tippy-root]")?._tippy ?? target });
  });
}
