project:
  type: book
  output-dir: _book
  # Without the leading slash, Quarto would search every folder for each of these.
  resources: [/theme/vendor/katex, /theme/vendor/fonts, /theme/vendor/live, /theme/scripts]

book:
  title: Sparse PCA
  subtitle: From the power method to many small data sets, with proofs and code
  output-file: book
  search: false # theme/scripts/search puts Pagefind's in its place
  page-navigation: true
  sidebar:
    tools:
      - icon: file-pdf
        text: The book as a PDF
        href: book.pdf
      - icon: file-earmark-text
        text: The short article as a PDF
        href: report.pdf
  chapters:
    - index.qmd
    - part: "Part I: The method"
      chapters:
        - chapters/pca.qmd
        - chapters/power.qmd
        - chapters/sparse-power.qmd
        - chapters/simulations.qmd
        - chapters/tuning.qmd
        - chapters/el-nino.qmd
        - chapters/several.qmd
        - chapters/lists.qmd
        - chapters/other-methods.qmd
        - chapters/is-it-real.qmd
        - chapters/confirming.qmd
        - chapters/analysis.qmd
    - part: "Part II: Guarantees"
      chapters:
        - chapters/rows.qmd
        - chapters/optimum.qmd
        - chapters/fantope.qmd
        - chapters/admm.qmd
    - part: "Part III: Many tables"
      chapters:
        - chapters/meta.qmd
        - chapters/replication.qmd
        - chapters/borrowing.qmd
        - chapters/brains-and-tumours.qmd
    - chapters/afterword.qmd
    - chapters/claims.qmd
    - chapters/glossary.qmd
    - chapters/references.qmd
  # The manual, which is on the site alone: theme/formats.lua ends the PDF here.
  appendices:
    - manual/install.qmd
    - manual/browser.qmd
    - manual/choosing.qmd
    - manual/report.qmd
    - manual/reading.qmd
    - manual/example.qmd
    - manual/limits.qmd
    - part: How the estimators decide
      chapters:
        - manual/rules/power.qmd
        - manual/rules/lists.qmd
        - manual/rules/two-tables.qmd
        - manual/rules/evidence.qmd
        - manual/rules/proofs.qmd
        - manual/rules/fantope.qmd
        - manual/rules/pooling.qmd
        - manual/rules/tasks.qmd
    - part: The source paper and the real data
      chapters:
        - manual/rules/paper.qmd
        - manual/rules/real-data.qmd
    - manual/speed.qmd
    - manual/speed-ups.qmd
    - manual/reproducing.qmd
    - part: manual/reference/index.qmd
      chapters:
        - manual/reference/JointSparsePCA.qmd
        - manual/reference/SparsePowerPCA.qmd
        - manual/reference/PowerPCA.qmd
        - manual/reference/FantopePCA.qmd
        - manual/reference/MetaSparsePCA.qmd
        - manual/reference/SparsePLS.qmd
        - manual/reference/evidence.qmd
        - manual/reference/solvers.qmd
        - manual/reference/plots.qmd
        - manual/reference/datasets.qmd
        - manual/reference/results.qmd

language:
  section-title-appendices: Manual

# For a whole book, theme/hooks/frozen.py runs the cells, with settings of its own.
execute:
  echo: true

filters:
  - {at: pre-ast, path: theme/formats.lua}
  - {at: pre-ast, path: theme/terms.lua}
  - {at: pre-ast, path: theme/live.lua}

format:
  html:
    theme:
      light: [cosmo, theme/site.scss, theme/live.scss, theme/light.scss]
      dark: [cosmo, theme/site.scss, theme/live.scss, theme/dark.scss]
    respect-user-color-scheme: true
    highlight-style: a11y
    toc-location: right-body # theme/site.scss shows whichever of the two fits
    code-fold: true
    fig-format: svg
    include-in-header: theme/scripts.html
    grid: {body-width: 760px}
  typst:
    template-partials: [theme/typst/book/typst-show.typ, theme/typst/book/numbering.typ]
