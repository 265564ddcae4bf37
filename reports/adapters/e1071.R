# svm-oracle grade --command 'Rscript e1071.R [TOLERANCE]'
library(e1071)
tolerance <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1e-3)[1])
types <- c("c-svc" = "C-classification", "nu-svc" = "nu-classification", "one-class" = "one-classification",
           "epsilon-svr" = "eps-regression", "nu-svr" = "nu-regression")
kernels <- c(linear = "linear", poly = "polynomial", rbf = "radial")

fit <- function(r) {
  two_classes <- endsWith(r$task, "svc")
  unit <- if (endsWith(r$task, "svr")) sd(r$y) else 1  # svm() scales the targets too, and this undoes it
  if (!isTRUE(unit > 0 && all(apply(r$X, 2, var) > 0)))
    return(list(unsupported = "With a constant column it scales no feature, which is another problem."))
  options <- list(cost = r$C / unit, nu = r$nu, epsilon = r$epsilon / unit, gamma = r$gamma, degree = r$degree,
                  coef0 = r$coef0, class.weights = if (two_classes) setNames(r$class_weight, c(-1, 1)))
  model <- do.call(svm, c(list(r$X, if (two_classes) factor(r$y) else r$y, type = types[[r$task]],
                               kernel = kernels[[r$kernel]], tolerance = tolerance), Filter(length, options)))
  predicted <- predict(model, r$queries, decision.values = TRUE)
  values <- attr(predicted, "decision.values")
  if (endsWith(r$task, "svr")) return(list(scores = unname(predicted)))
  if (!two_classes) return(list(scores = c(values), labels = 2 * c(unname(predicted)) - 1))
  side <- if (colnames(values) == "1/-1") 1 else -1  # the first row's class is the positive one
  list(scores = side * c(values), labels = as.numeric(as.character(predicted)))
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
say(list(protocol = 1, name = "e1071", version = packageDescription("e1071")$Version, tasks = names(types),
         kernels = names(kernels), weights = "class", declaration = list(feature_scaling = "z-score-sample")))
input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1))) {
  request <- jsonlite::fromJSON(line)
  warned <- list()
  reply <- withCallingHandlers(tryCatch(fit(request), error = function(e) list(error = conditionMessage(e))),
                               warning = function(w) warned <<- c(warned, conditionMessage(w)))
  say(c(reply, list(echo = request$echo, warnings = warned)))
}
