#!/bin/sh
# The solvers that pip cannot install. Run from the repository's root, on Debian or Ubuntu.
set -eu
packages="r-cran-e1071 r-cran-kernlab r-cran-jsonlite weka libgoogle-gson-java libsvm-java liblinear-tools"
command -v javac >/dev/null || packages="$packages default-jdk-headless"
command -v npm >/dev/null || packages="$packages npm"
if ! dpkg --status $packages >/dev/null 2>&1; then
    [ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
    $as_root apt-get update -qq
    $as_root apt-get install -qq --yes --no-install-recommends $packages
fi
npm install --silent --no-package-lock --prefix reports/adapters
