// Captioned figures and tables float, but stay within their top-level section.
#import "page.typ": *

#let clearance = 11pt
#let in-one-column() = page.columns == 1
#let column-width() = if in-one-column() { page-width } else { half-width }

// Where a section begins or ends in the float's column, or on the page of a wide one, the float
// keeps to the other end; failing that, a wide one keeps in order with the numbers next to its own.
// Which end it takes does not move it to another column, so this settles.
#let placed(item, short) = context {
  let whole = block(width: 100%, breakable: item.height > page-height, spacing: clearance, item.body)
  if in-one-column() or item.height > page-height or short and not item.wide { return whole }
  let slot(at) = (at.page, if item.wide { 0 } else { column(at) })
  let found = query(item.label).map(marker => slot(marker.location().position()))
  let beside(others) = others != () and slot(others.first().location().position()) in found
  let begins = beside(query(heading.where(level: 1).before(here())).rev())
  let ends = beside(query(heading.where(level: 1).after(here())))
  let (kind, number) = item.name.split("\u{a0}")
  let neighbour(step) = item.wide and beside(query(metadata.where(value: kind + "\u{a0}" + str(int(number) + step))))
  let wishes = ((beside(query(bibliography)), top), (begins, bottom), (ends, top), (neighbour(-1), bottom), (neighbour(1), top), (true, auto))
  let side = wishes.find(wish => wish.first()).last()
  place(side, float: true, clearance: clearance, scope: if item.wide { "parent" } else { "column" }, whole)
}

// A part is content, or a function that makes a float. The next section waits for these floats.
// So that no gap opens meanwhile, each moves up until enough text follows to fill its room.
// A section that could begin and end in one column leaves a float no end to take, so none floats.
#let section(parts) = if parts.all(part => type(part) == content) {
  parts.join(parbreak()) + parbreak() + place.flush()
} else {
  context {
    let sized = parts.map(part => if type(part) == content {
      (text: part, wide: false, height: if in-one-column() { 0pt } else { measure(part, width: half-width).height + 4pt })
    } else {
      let item = part()
      item + (height: measure(item.body, width: if item.wide { page-width } else { column-width() }).height)
    })
    let short = sized.filter(part => not part.wide).map(part => part.height).sum(default: 0pt) < page-height
    let needs(item) = (item.height + clearance) * if in-one-column() { 0 } else if item.wide { 2 } else { int(not short) }
    let (waiting, after, result) = ((), 0pt, ())
    let opening = parts.position(part => type(part) == content and part.func() != heading)
    for (index, part) in sized.enumerate().rev() {
      if "text" not in part {
        waiting.push(part)
        continue
      }
      while waiting != () and (needs(waiting.first()) <= after or opening == none or index <= opening) {
        result.push(placed(waiting.remove(0), short))
      }
      result.push(part.text)
      after += part.height
    }
    (result + waiting.map(item => placed(item, short))).rev().join(parbreak()) + parbreak() + place.flush()
  }
}
