# Times one R peer and prints a CSV row for each run. Called from timing.py.
arguments <- commandArgs(trailingOnly = TRUE)
if (arguments[1] == "version") {
  if (requireNamespace(arguments[2], quietly = TRUE)) cat(format(packageVersion(arguments[2])))
  quit()
}
settings <- as.numeric(arguments[-(1:2)])

read_matrix <- function(index) {
  path <- file.path(arguments[2], paste0(index, ".bin"))
  flat <- readBin(path, "double", file.size(path) / 8)
  matrix(flat[-(1:2)], flat[1], flat[2])
}

window <- 0.3  # seconds of repeats behind each time

fastest <- function(call) {
  times <- c()
  while (sum(times) < window) {
    began <- Sys.time()
    result <- call()
    times <- c(times, as.numeric(Sys.time() - began, units = "secs"))
  }
  list(seconds = min(times), result = result)
}

# Each peer searches for its best setting or, given a setting, repeats that run.
# Fantope peers: the arguments are the rank, the penalty, the error to reach and a time cap.
fps_rows <- function(S, best, k, rho, goal, cap, setting = NULL) {
  attempt <- function(steps) {
    run <- fastest(function() fps::fps(S, k, lambda = rho, maxiter = steps, tolerance = 1e-14))
    error <- norm(run$result$projection[[1]] - best, "F")
    data.frame(setting = steps, seconds = run$seconds, error = error)
  }
  if (!is.null(setting)) return(attempt(setting))
  low <- 0
  rows <- last <- attempt(4)
  while (last$error > goal && last$seconds < 0.8 * cap) {
    low <- last$setting
    last <- attempt(ceiling(low * min(4, cap / last$seconds)))
    rows <- rbind(rows, last)
  }
  high <- last$setting
  while (last$error <= goal && last$seconds < 20 && high - low > max(1, high / 20)) {
    middle <- attempt((low + high) %/% 2)
    rows <- rbind(rows, middle)
    if (middle$error <= goal) high <- middle$setting else low <- middle$setting
  }
  rows
}

gradfps_rows <- function(S, best, k, rho, goal, cap, setting = NULL, steps = NULL) {
  setup <- fastest(function() {
    kept <- gradfps::active_set(S, k, rho)
    block <- S[kept, kept]
    list(kept = kept, S = block, start = tcrossprod(RSpectra::eigs_sym(block, k, which = "LA")$vectors))
  })
  kept <- setup$result$kept
  top <- RSpectra::eigs_sym(S, 1, which = "LA")$values
  outside <- max(sum(best^2) - sum(best[kept, kept]^2), 0)
  trace <- function(rate, steps) {
    times <- Inf
    spent <- 0
    while (spent < window) {
      run <- gradfps::gradfps_prox_benchmark(
        setup$result$S, best[kept, kept], k, rho, setup$result$start, lr = rate, maxiter = steps,
        control = list(mu = 100 * top)  # the default diverges on data of large scale
      )
      times <- pmin(times, run$times)
      spent <- spent + sum(run$times)
    }
    data.frame(
      setting = rate, steps = seq_along(times), seconds = setup$seconds + cumsum(times),
      error = sqrt(run$err_x^2 + outside)
    )
  }
  if (!is.null(setting)) return(tail(trace(setting, steps), 1))
  # Race the step sizes: a rate drops out when it is beaten, or far behind the leader.
  rates <- 2^(-3:5) / top
  traces <- list()
  steps <- 25
  record <- cap
  while (length(rates)) {
    runs <- lapply(rates, function(rate) tryCatch(trace(rate, steps), error = function(e) NULL))
    rates <- rates[!vapply(runs, is.null, TRUE)]
    runs <- Filter(Negate(is.null), runs)
    traces[as.character(rates)] <- runs
    record <- min(record, unlist(lapply(runs, function(run) run$seconds[run$error <= goal])))
    spent <- vapply(runs, function(run) max(run$seconds), 0)
    errors <- vapply(runs, function(run) min(run$error), 0)
    room <- if (min(spent) > 20) 2 else if (min(spent) > 3) 3 else 9
    allowed <- if (record < 5) min(cap, 1.7 * record) else record  # for the machine's noise
    rates <- rates[errors > goal & spent < allowed & rank(errors, ties.method = "first") <= room]
    steps <- 2 * steps
  }
  do.call(rbind, traces)
}

# Sparse peers: the variance is that of the best vector on the support they find.
refitted <- function(X, v, seconds, setting) {
  kept <- which(v != 0)
  variance <- svd(X[, kept, drop = FALSE], 0, 0)$d[1]^2 / (nrow(X) - 1)
  data.frame(setting = setting, seconds = seconds, variance = variance, size = length(kept))
}

pma_rows <- function(X, s, setting = NULL) {
  fit <- function(bound, v = NULL) {
    PMA::SPC(X, bound, trace = FALSE, v = v, center = FALSE, compute.pve = FALSE)
  }
  timed <- function(bound) {
    run <- fastest(function() fit(bound))
    refitted(X, run$result$v, run$seconds, bound)
  }
  if (!is.null(setting)) return(timed(setting))
  start <- fit(sqrt(s))$v.init
  ends <- c(1, sqrt(s))
  for (step in 1:20) {  # finding the bound is not timed
    bound <- mean(ends)
    size <- sum(fit(bound, start)$v != 0)
    if (size == s) break
    ends[1 + (size > s)] <- bound
  }
  timed(bound)
}

nsprcomp_rows <- function(X, s, setting = c(1, 5)) {
  do.call(rbind, lapply(setting, function(restarts) {
    run <- fastest(function() {
      set.seed(1)
      nsprcomp::nsprcomp(X, ncomp = 1, k = s, center = FALSE, retx = FALSE, nrestart = restarts)
    })
    refitted(X, run$result$rotation[, 1], run$seconds, restarts)
  }))
}

peer <- list(fps = fps_rows, gradfps = gradfps_rows, PMA = pma_rows, nsprcomp = nsprcomp_rows)
invisible(loadNamespace(arguments[1]))  # loading is not part of the race
matrices <- lapply(seq_along(list.files(arguments[2])), read_matrix)
write.csv(do.call(peer[[arguments[1]]], c(matrices, as.list(settings))), row.names = FALSE)
