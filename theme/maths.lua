-- Expands the shared macros, and stops the build on maths that cannot be converted.
local file = assert(io.open(quarto.utils.resolve_path("macros.tex")))
local macros = file:read("a")
file:close()

local function converts(formulas)
  local mathml = pandoc.write(pandoc.Pandoc({ pandoc.Plain(formulas) }), "html",
    { html_math_method = "mathml" })
  return select(2, mathml:gsub("<math", "")) == #formulas
end

-- All the formulas go through together, since each call to pandoc is slow.
function Pandoc(document)
  local sources, expanded = pandoc.List(), {}
  document:walk({ Math = function(formula)
    if not expanded[formula.text] then sources:insert(formula.text) end
    expanded[formula.text] = true
  end })
  if #sources == 0 then return end
  local text = macros .. "\n\n$$" .. table.concat(sources, "$$\n\n$$") .. "$$"
  local formulas = pandoc.Inlines({})
  pandoc.read(text, "markdown"):walk({ Math = function(formula) formulas:insert(formula) end })
  if not converts(formulas) then
    local faulty = formulas:find_if(function(formula) return not converts({ formula }) end)
    io.stderr:write("Cannot convert this maths: " .. faulty.text .. "\n")
    os.exit(1)
  end
  for i, source in ipairs(sources) do expanded[source] = formulas[i].text end
  return document:walk({ Math = function(formula)
    formula.text = expanded[formula.text]
    if quarto.doc.is_format("typst") then -- which puts spaces round words by itself
      formula.text = formula.text:gsub("\\text{ ?(.-) ?}", "\\text{%1}")
    end
    return formula
  end })
end
