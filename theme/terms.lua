-- `[scree plot]{.term}` marks the place where a term is defined.
local on_site = quarto.doc.is_format("html")

local function defining(words, attributes)
  local opening = pandoc.RawInline("html", "<dfn" .. attributes .. ">")
  return pandoc.Inlines({ opening }) .. words .. { pandoc.RawInline("html", "</dfn>") }
end

function Span(span)
  if not span.classes:includes("term") then return end
  return on_site and defining(span.content, "") or pandoc.Emph(span.content)
end

-- Each entry of the glossary gets an anchor, such as #term-scree-plot.
function DefinitionList(list)
  if not (on_site and quarto.doc.input_file:match("glossary%.qmd$")) then return end
  for _, entry in ipairs(list.content) do
    local slug = pandoc.utils.stringify(entry[1]):gsub("[^A-Za-z0-9]+", "-"):lower()
    entry[1] = defining(entry[1], ' id="term-' .. slug:gsub("%-$", "") .. '"')
  end
  return list
end
