-- Marks up the cells and loops that theme/live/ lets a reader edit and run.
local on_site = quarto.doc.is_format("html")
local SCRIPT = '<script type="module" src="/theme/vendor/live/page.js"></script>'
local ABSENT = "This copy of the site was built without Python for the browser, "
  .. "so it shows the stored result."
local can_run, has_cells = false, false

local function output(blocks)
  return pandoc.Div(blocks, { class = "live-output" })
end

-- A cell's first block is its code, and the rest is what the build got by running it.
local function cell(div)
  if not (on_site and div.classes:includes("live")) then return end
  has_cells = true
  local parts = pandoc.Blocks({ div.content:remove(1) })
  if not can_run then parts:insert(pandoc.Div(pandoc.Para(ABSENT), { class = "live-absent" })) end
  parts:insert(output(div.content))
  div.content = parts
  return div
end

-- `editable`, in typeset/cells.py, names the module of each loop. A folded one is a repeat.
local function loop(code)
  local module, folded = code.attributes.module, code.attributes.folded
  if not module then return end
  local plain = pandoc.CodeBlock(code.text, { class = "python" })
  if not (on_site and can_run) then return folded and {} or plain end
  local box = pandoc.Div({ plain, output({}) }, { class = "live-loop", module = module })
  if not folded then return box end
  local opening = '<details class="code-fold"><summary>Edit ' .. folded .. "</summary>"
  return { pandoc.RawBlock("html", opening), box, pandoc.RawBlock("html", "</details>") }
end

return {
  { Meta = function(meta) can_run = meta.live == true end },
  { Div = cell, CodeBlock = loop },
  { Meta = function() if has_cells and can_run then quarto.doc.include_text("in-header", SCRIPT) end end },
}
