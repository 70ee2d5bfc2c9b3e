#set document(title: [$title$])
#show: house-style.with(size: 11pt, small: 9.8pt, leading: 0.72em)
// Short code stays with its output. Long code may break, or it would leave a hole.
#let Skylighting(..arguments) = {
  let short = arguments.pos().last().len() <= 6
  block(sticky: short, listing(9.3pt, unbroken: 6, whole: 8, ..arguments))
}
#set heading(numbering: "1.1")
// Squeezed any further, a space beside a formula all but vanishes.
#set par(justification-limits: (spacing: (min: 85%, max: 150%)))
// Pandoc writes the trace as a word, which Typst would space as one.
#show math.equation: it => {
  show regex("^tr$$"): math.tr
  it
}
// Rows stand further apart than the lines within a cell.
#set math.mat(column-gap: 0.9em)
#set table(inset: (x: 5pt, y: 4pt))
#show table: set par(leading: 0.45em)
#set figure(numbering: callout-numbering)
#let sink = sink.with(spacing: 1.4em)
#show selector.or(..("fig", "lst").map(kind => figure.where(kind: "quarto-float-" + kind))): sink
// A small table is centred, and kept whole.
#show table: it => context {
  if measure(it, width: 16cm).height > 5cm { it } else { align(center, block(breakable: false, it)) }
}
// A long table stays where it is, and may break across pages.
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): it => context {
  if measure(it, width: 16cm).height > 10cm { it } else { sink(it) }
}
// A statement stays on the page where its proof begins.
#show selector.or(..statements.map(kind => figure.where(kind: kind))): it => block(sticky: true, it)

// A reference takes its chapter number from its target, not from where it stands.
#show ref: it => {
  let target = it.element
  if target == none { return it }
  let place = target.location()
  if target.func() == math.equation {
    let number = within-chapter(counter(math.equation).at(place).first(), at: place)
    box(link(place)[Equation~#number])
  } else if target.func() == figure and str(target.kind).starts-with("quarto-float") {
    box(link(place)[#target.supplement~#within-chapter(target.counter.at(place).first(), at: place)])
  } else {
    text(fill: accent, it)
  }
}

// A part opens above its first chapter, so that it costs no page of its own.
#let waiting-part = state("waiting-part", none)
#let part(title) = [#metadata(title) <part>] + waiting-part.update(block(width: 100%, fill: accent, inset: 12pt)[
  #set text(font: sans-bold, fill: white, size: 15pt)
  #show regex("Part [IVX]+:"): it => text(font: sans, it.text.trim(":")) + h(1em)
  #title
])

// An answer waits here, unseen, for `solutions` to gather it.
#let exercises = figure.where(kind: "exercise")
#show exercises: it => {
  set align(left)
  show emph: upright => upright.body
  block(width: 100%, spacing: 1.2em, it)
}
#let answer(body) = [#metadata(body) <answer>]
#let solutions = {
  heading(numbering: none)[Solutions to the exercises]
  context {
    let last = none
    for found in query(<answer>) {
      let place = found.location()
      let chapter = query(heading.where(level: 1).before(place)).last()
      if chapter == last { v(1.5em, weak: true) } else {
        heading(level: 2, numbering: none, outlined: false, chapter.body)
      }
      last = chapter
      let name = strong(ref(query(exercises.before(place)).last().label) + [.])
      // Before code, the name has a line to itself, which must not end a page.
      let opening = found.value.children.find(part => part not in ([ ], parbreak()))
      if opening.func() == block { block(sticky: true, name) } else { name }
      found.value
    }
  }
}

#show heading.where(level: 1): it => {
  pagebreak(weak: true)
  context waiting-part.get()
  waiting-part.update(none)
  v(2.2em)
  counter(math.equation).update(0)
  for kind in ("fig", "tbl", "lst") {
    counter(figure.where(kind: "quarto-float-" + kind)).update(0)
  }
  block(sticky: true, width: 100%, below: 1.6em, stroke: (bottom: 0.8pt + accent), inset: (bottom: 9pt), {
    set text(size: 22pt)
    if it.numbering != none {
      text(fill: luma(140), counter(heading).display(it.numbering))
      h(0.6em)
    }
    it.body
  })
}
#show heading.where(level: 2): set text(size: 13pt)
#show heading.where(level: 2): set block(above: 1.55em, below: 0.85em)
#show heading.where(level: 3): set text(size: 11pt)
#show heading.where(level: 4): set text(size: 9pt, fill: black)

#page(margin: (x: 2.5cm, top: 5.5cm, bottom: 3cm), numbering: none, {
  set par(justify: false)
  set text(font: sans)
  text(size: 54pt, font: sans-bold, fill: accent)[$title$]
  v(-1.6em)
  block(width: 80%, text(size: 19pt, fill: luma(70))[$subtitle$])
  v(1fr)
  image("/figures/fig-cover.svg", width: 100%, alt: "Twenty cells along the equator, picked out of a map of the Pacific")
  v(1fr)
  text(size: 11pt, fill: luma(70))[With the Python package sparsepc]
})

#set page(
  margin: (x: 2.5cm, top: 2.9cm, bottom: 2.5cm),
  numbering: "1",
  footer: none,
  header: context {
    let page = here().page()
    let chapters = query(heading.where(level: 1)).filter(it => it.location().page() <= page)
    set text(font: sans, size: 8.5pt, fill: luma(100))
    [$title$]
    h(1fr)
    if chapters.len() > 0 { chapters.last().body }
    h(1.5em)
    text(font: sans-bold, counter(std.page).display())
  },
)

#text(font: sans-bold, size: 20pt, fill: accent)[Contents]
#columns(2, gutter: 1cm, {
  set text(size: 9.5pt)
  set par(justify: false, leading: 0.56em)
  show link: set text(fill: black)
  show outline.entry.where(level: 1): set text(font: sans-bold, size: 9pt)
  show outline.entry.where(level: 1): set outline.entry(fill: none)
  // Chapters end with these, so they would only crowd the page.
  let routine = ([The proofs], [Try it], [What to remember], [Further reading], [Exercises])
  show outline.entry: it => {
    if it.level == 2 and (it.element.body in routine or it.prefix() == none) { return }
    let before = selector(heading).before(it.element.location(), inclusive: false)
    let earlier = query(before).at(-1, default: it.element).location()
    for opening in query(selector(<part>).after(earlier).before(it.element.location())) {
      block(above: 1.6em, sticky: true, text(font: sans-bold, size: 10.5pt, fill: accent, opening.value))
    }
    block(sticky: it.level == 1, above: if it.level == 1 { 0.9em } else { 0.45em }, it)
  }
  outline(title: none, depth: 2, indent: 0pt)
})
#pagebreak(weak: true)

#show: body => body + solutions
