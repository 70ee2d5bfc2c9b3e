#!/usr/bin/env bash
# Installs the committed package in clean virtual environments, away from the checkout,
# and renders from one of them. Needs python and quarto on the PATH.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

sed -n '/^```python/,/^```$/{/```/d;p}' "$project/README.md" >example.py
git clone -q "$project" source
for route in wheel git; do python -m venv "$route"; done

git/bin/pip install -q "git+file://$project"
git/bin/python example.py

wheel/bin/pip wheel -q --no-deps -w dist ./source
wheel/bin/pip install -q "$(echo dist/*.whl)[studies]"
wheel/bin/python example.py
wheel/bin/python -c "import importlib.util as u; assert not u.find_spec('nilearn')"
wheel/bin/python -c "import importlib.util as u; assert not u.find_spec('typeset')"
wheel/bin/python -m sparsepc.studies elnino-maps --out out
test -s out/fig-pacific.svg

# The README's route without conda: of this environment, only Quarto is used.
cd source
python -m venv .venv
source .venv/bin/activate
unset QUARTO_PYTHON
pip install -q -e ".[book]"
quarto render chapters/reference.qmd --to html
grep -q 'id="metasparsepca-adapt"' _book/chapters/reference.html
quarto render chapters/pca.qmd --to html
grep -q "<math" _book/chapters/pca.html
if grep -E '<(script|link)[^>]*(src|href)="https?:' _book/chapters/pca.html; then
  echo "The page makes an outside request." >&2
  exit 1
fi
printf 'submitted-by: A Name\ncollaborators: [%s]\n' "$(echo "Another Name"{1..6},)" >submission.yml
quarto render --profile report # which fails unless it has 6 to 8 pages
test -s _submission/report.pdf
python -c "from sklearn.datasets import load_wine as w; w(as_frame=True).data.to_csv('wine.csv')"
python -m table_report wine.csv
test -s results/report.pdf
echo "The wheel, the git install and the renders without conda all work."
