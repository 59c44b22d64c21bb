#!/usr/bin/env bash
# Pin pyproject.toml's dependencies for every system and Python 3.11+. Run it after changing them:
#   python start.py dev bash requirements/update.sh [--upgrade]
set -euo pipefail
cd "$(dirname "$0")"
# Left out: jsonschema's optional check of the "iri" format, which no Jupyter schema uses, and its
# parser. If it is installed, every program that opens a notebook spends seconds on loading it.
pin() {
  uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
    --no-emit-package rfc3987-syntax --no-emit-package lark "$@"
}
pin ../pyproject.toml --all-extras -c constraints.txt -o dev.txt "$@"
# The smaller sets take their versions from the largest, so that installing one never undoes another.
pin ../pyproject.toml --extra test --extra site -c dev.txt -o test.txt
pin ../pyproject.toml -c dev.txt -o run.txt
pin --group ../pyproject.toml:labkit --group ../pyproject.toml:editor -c dev.txt -o student.txt
