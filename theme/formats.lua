-- One run of a chapter serves the site and the PDF, so what differs is settled here.
local printed = quarto.doc.is_format("typst")

local function between(format, opening, blocks, closing)
  blocks:insert(1, pandoc.RawBlock(format, opening))
  blocks:insert(pandoc.RawBlock(format, closing))
  return blocks
end

-- An exercise's answer is folded on the site, and sent to the back of the PDF.
function Div(div)
  if not div.classes:includes("answer") then return end
  if printed then return between("typst", "#answer[", div.content, "]") end
  local opening = '<details class="answer"><summary>Solution</summary>'
  return between("html", opening, div.content, "</details>")
end

-- What the site folds away, the PDF leaves out.
function CodeBlock(code)
  local folded = code.classes:includes("cell-code") and code.attributes["code-fold"] ~= "false"
  if printed and folded then return {} end
end

-- By the time the PDF is made, the site has moved the figures; the frozen ones remain.
function Image(image)
  if not printed then return end
  local page, file = image.src:match("^(.*)_files/(figure%-html/.*)$")
  if not page then return end
  local folder = page == "index" and "/_freeze/" or "/_freeze/chapters/"
  image.src = folder .. page .. "/" .. file
  return image
end

-- The PDF has no manual, so a link to it is printed as its words.
-- Its chapters are one document, so a link to one of them keeps only its anchor.
function Link(link)
  if not printed then return end
  if link.target:match("^[./]*manual/") then return link.content end
  link.target = link.target:match("^[./]*chapters/.*(#.+)") or link.target
  return link
end

-- Quarto joins the pages for the PDF, and puts a comment that describes each before it.
local function opens_manual(block)
  if block.t ~= "Div" or not block.classes:includes("quarto-book-part") then return false end
  local comment = block.content:find_if(function(inner) return inner.t == "RawBlock" end)
  local record = comment and comment.text:match("quarto%-file%-metadata: (%S+)")
  return record and quarto.json.decode(quarto.base64.decode(record)).bookItemType == "appendix"
end

-- The manual is what _quarto-book.yml lists as `appendices`. The PDF ends before it.
function Pandoc(book)
  if not printed then return end
  local _, start = book.blocks:find_if(opens_manual)
  while start and #book.blocks >= start do book.blocks:remove() end
  return book
end
