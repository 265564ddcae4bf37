# svm-oracle grade --command 'Rscript kernlab.R [TOLERANCE]'
library(kernlab)
tolerance <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1e-3)[1])

fit <- function(r) {
  if (any(apply(r$X, 2, var) == 0))
    return(list(unsupported = "With a constant column it scales no feature, which is another problem."))
  kernel <- switch(r$kernel,
    linear = vanilladot(),
    poly = polydot(degree = r$degree, scale = r$gamma, offset = r$coef0),
    rbf = rbfdot(sigma = r$gamma)
  )
  model <- ksvm(r$X, factor(r$y), type = "C-svc", kernel = kernel, C = r$C, tol = tolerance,
                class.weights = setNames(r$class_weight, c(-1, 1)))
  list(
    scores = c(predict(model, r$queries, type = "decision")),
    labels = as.numeric(as.character(predict(model, r$queries))),
    alpha = replace(numeric(nrow(r$X)), alphaindex(model)[[1]], alpha(model)[[1]]),
    b = -b(model)
  )
}

answer <- function(request) {
  warned <- list()
  note <- function(w) warned <<- c(warned, conditionMessage(w))
  fail <- function(e) list(error = conditionMessage(e))
  reply <- withCallingHandlers(tryCatch(fit(request), error = fail), warning = note)
  c(reply, list(echo = request$echo, warnings = warned))
}

exact <- function(x) {  # jsonlite may round to 15 digits
  text <- toString(ifelse(is.finite(x), sprintf("%.17g", x), "null"))
  structure(if (length(x) == 1) text else paste0("[", text, "]"), class = "json")
}
say <- function(message) {
  message <- rapply(message, exact, "numeric", how = "replace")
  writeLines(jsonlite::toJSON(message, auto_unbox = TRUE, json_verbatim = TRUE))
  flush(stdout())
}
say(list(protocol = 1, name = "kernlab", version = packageDescription("kernlab")$Version, weights = "class",
         kernels = c("linear", "poly", "rbf"), declaration = list(feature_scaling = "z-score-sample")))
input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1))) say(answer(jsonlite::fromJSON(line)))
