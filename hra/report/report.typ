// It sets one of three things: a batch of blocks, the contents, or the number of each page.
#let doc = json(bytes(sys.inputs.document))
#let ink = rgb("#1f3a5f")

#set document(title: doc.title)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, ligatures: false, overhang: false)
#set page(
  paper: doc.paper,
  margin: (x: 2.2cm, top: 2.2cm, bottom: 2cm),
  header: if "pages" not in doc { text(8.5pt, fill: luma(80), grid(
    columns: (1fr, 1fr), column-gutter: 1em, align: bottom,
    if doc.title.clusters().len() > 90 { doc.title.clusters().slice(0, 90).join() + "…" } else { doc.title },
    align(right, doc.marking),
  )) },
)
// Anything that Typst counts would make it lay the pages out a second time.
#set figure(numbering: none)
#set heading(bookmarked: false)
#show heading: set text(fill: ink)
#show heading: set block(above: 1.5em, below: 0.8em)
#show figure: set block(above: 1.1em, below: 1.1em)
#show figure.caption: set text(9.5pt)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): it => {
  show figure.caption: block.with(sticky: true)
  it
}
// A word wider than its column would run over the next one.
#show regex("[!-~]{26,}"): it => it.text.clusters().map(box).join()

#let data-table(b) = {
  // What may not break, and is taller than a page, piles up at the page's foot.
  let cells = b.rows.flatten().join(default: "")
  show figure: set block(breakable: b.rows.len() + cells.matches("\n").len() > 14 or cells.len() > 1500)
  figure(kind: table, caption: b.caption, {
    set text(if b.header.len() > 9 { 7.5pt } else { 9pt })
    table(
      columns: b.header.len(),
      // A list is much quicker than a function of each cell, and a weight than `strong`.
      align: range(b.header.len()).map(x => if x < b.labels { left } else { right }),
      stroke: none,
      inset: (x: 5pt, y: 3pt),
      fill: (x, y) => if y > 0 and b.shaded and x >= b.labels {
        rgb("#e8963c").lighten(100% - 75% * b.shades.at(y - 1).at(x))
      } else if y > 0 and calc.even(y) { luma(244) },
      table.header(
        table.hline(stroke: 0.7pt),
        ..b.header.map(text.with(weight: "bold")),
        table.hline(stroke: 0.4pt),
      ),
      ..b.rows.flatten(),
      table.hline(stroke: 0.7pt),
    )
  })
}

#let picture(b) = figure(kind: image, caption: b.caption, layout(space => {
  let drawn = image(bytes(b.svg), format: "svg", alt: b.alt)
  let size = measure(drawn)
  let fit = calc.min(1, space.width / size.width, 20cm / size.height)
  image(bytes(b.svg), format: "svg", alt: b.alt, width: size.width * fit)
}))

#let to(place, body) = link("#" + place, body)

#for number in range(doc.at("pages", default: 0)) {
  page(footer: align(center, text(8.5pt, str(number + 1) + " of " + str(doc.pages))))[]
}

#if "contents" in doc {
  set text(9.5pt)
  heading[Contents]
  let leader = box(width: 1fr, line(length: 100%, stroke: (
    thickness: 0.9pt, cap: "round", dash: (0pt, 3.5pt),
  )))
  for (title, level, place, page) in doc.contents {
    block(above: 0.65em, below: 0.65em, inset: (left: 1.2em * (level - 1)), to(
      place, [#title #leader #sym.wj#page],
    ))
  }
}

#if "facts" in doc {
  block(text(17pt, fill: ink, weight: "bold", doc.title))
  text(8.5pt, grid(
    columns: (auto, 1fr), column-gutter: 1.2em, row-gutter: 0.5em,
    strong[Status], doc.marking,
    ..doc.facts.pairs().map(((name, value)) => (strong(name), value)).flatten(),
  ))
}

#let blocks = doc.at("blocks", default: ())
#for (b, next) in blocks.zip((..blocks, (kind: none)).slice(1)) {
  if b.kind == "heading" {
    if b.starts_page { pagebreak(weak: true) }
    [#heading(level: b.level, b.text)#label(b.place)]
  }
  else if b.kind == "item" {
    pad(left: 1.4em * b.depth, block(above: 0.7em, below: 0.7em, grid(
      columns: (auto, 1fr), column-gutter: 0.5em, box(inset: (left: 0.5em), b.marker), b.text,
    )))
  }
  else if b.kind == "links" {
    let targets = b.targets.map(((name, place)) => if place == "" { name } else { to(place, text(fill: ink, name)) })
    block(text(9.5pt, style: "italic", b.text + " " + targets.join("; ") + "."))
  }
  else if b.kind == "paragraph" { block(sticky: next.kind in ("table", "figure"), par({
    if b.lead != "" { text(fill: ink, strong(b.lead + " ")) }
    b.text
  })) }
  else if b.kind == "note" {
    block(width: 100%, inset: 7pt, fill: rgb("#fbf3e4"), stroke: (left: 2pt + rgb("#b5792a")), b.text)
  }
  else if b.kind == "table" { data-table(b) }
  else { picture(b) }
}
