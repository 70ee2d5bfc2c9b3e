// Everything is numbered within its chapter.
#let within-chapter(number, at: none) = {
  let place = if at == none { here() } else { at }
  numbering("1.1", counter(heading).at(place).first(), number)
}
#let equation-numbering = number => "(" + within-chapter(number) + ")"
#let callout-numbering = within-chapter
#let subfloat-numbering(number, part) = within-chapter(number) + numbering("a", part)

#let theorem-inherited-levels = 1
#let theorem-numbering(place) = "1.1"
#let theorem-render(prefix: none, title: "", full-title: auto, body) = [#strong[#full-title.] #body]
