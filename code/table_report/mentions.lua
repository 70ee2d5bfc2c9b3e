-- Without a bibliography, @name is no citation, so it prints as it was typed.
-- Quarto has by now resolved @fig-, @tbl- and its other cross-references.
function Pandoc(report)
  if report.meta.bibliography or report.meta.references then
    return report
  end
  return report:walk({ Cite = function(mention) return mention.content end })
end
