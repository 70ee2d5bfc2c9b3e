# Runs one R peer that fits several vectors. Called from several.py with the package, a
# folder that holds X.csv (and Y.csv), and the counts. It prints the seconds taken, and
# leaves the vectors in the folder as the columns of V.csv.
arguments <- commandArgs(trailingOnly = TRUE)
counts <- as.integer(arguments[-(1:2)])
path <- function(name) file.path(arguments[2], paste0(name, ".csv"))
read <- function(name) as.matrix(read.csv(path(name), header = FALSE))

pair <- function(X, Y, bounds, start = NULL) {
  PMA::CCA(X, Y, "standard", "standard", penaltyx = bounds[1], penaltyz = bounds[2], v = start, trace = FALSE)
}

# Finding the bounds that give the counts is not timed.
bounds_for <- function(X, Y) {
  ends <- cbind(1 / sqrt(c(ncol(X), ncol(Y))), 1)
  for (step in 1:25) {
    bounds <- rowMeans(ends)
    fit <- pair(X, Y, bounds)
    sizes <- c(sum(fit$u != 0), sum(fit$v != 0))
    if (all(sizes == counts)) break
    for (side in which(sizes != counts)) ends[side, 1 + (sizes[side] > counts[side])] <- bounds[side]
  }
  bounds
}

# Each peer reads its input, and returns the call to be timed.
peers <- list(
  snp500 = function() function() msPCA::snp500,
  msPCA = function(X = read("X"), S = crossprod(X)) {
    force(S)
    function() msPCA::mspca(S, length(counts), counts, verbose = FALSE)$x_best
  },
  elasticnet = function(X = read("X"), S = crossprod(X)) {
    force(S)
    function() elasticnet::spca(S, length(counts), counts, "Gram", "varnum")$loadings
  },
  nsprcomp = function(X = read("X")) {
    force(X)
    function() nsprcomp::nsprcomp(X, ncomp = length(counts), k = counts, center = FALSE)$rotation
  },
  PMA = function(X = read("X"), Y = read("Y")) {
    force(list(X, Y))
    bounds <- if (length(counts)) bounds_for(X, Y)
    function() {
      if (length(bounds)) return(with(pair(X, Y, bounds), rbind(u, v)))
      tuned <- PMA::CCA.permute(X, Y, "standard", "standard", trace = FALSE)
      with(pair(X, Y, c(tuned$bestpenaltyx, tuned$bestpenaltyz), tuned$v.init), rbind(u, v))
    }
  }
)

invisible(loadNamespace(sub("snp500", "msPCA", arguments[1])))  # not part of the race
call <- peers[[arguments[1]]]()
times <- c()
while (sum(times) < 0.3) {
  set.seed(1)
  began <- Sys.time()
  V <- call()
  times <- c(times, as.numeric(Sys.time() - began, units = "secs"))
}
write.table(V, path("V"), sep = ",", row.names = FALSE, col.names = FALSE)
cat(min(times))
