# A one-class model in mirt. Usage: Rscript mirt_one_class.R answers.csv slopes.csv gpcm
suppressMessages(library(mirt))
arg <- commandArgs(TRUE)
answers <- read.csv(arg[1], header = FALSE)
seconds <- system.time(fit <- mirt(answers, 1, arg[3], verbose = FALSE))
write(coef(fit, simplify = TRUE)$items[, "a1"], arg[2], ncolumns = 1)
cat(sprintf("one start: %.3f CPU s, log-likelihood %.3f\n", seconds[1], extract.mirt(fit, "logLik")))
