# R and what the R peers depend on. The peers themselves (fps, gradfps, PMA, nsprcomp,
# msPCA and elasticnet) are not installed here; the benchmark uses those that it finds.
name: sparsepc-bench
channels:
  - conda-forge
dependencies:
  - r-base
  - r-rcpp
  - r-rcpparmadillo
  - r-rcppeigen
  - r-rspectra
  - r-bh
  - r-matrix
  - r-ggplot2
  - r-reshape2
