#!/usr/bin/env bash
# Install the lowest and the newest versions that pyproject.toml allows, each from a wheel, and run a small study with each.
# usage: tests/versions.sh [lowest-direct|highest] [PYTHON]. It needs uv, and downloads several GB for torch.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/recaudit.yaml" <<'EOF'
studies:
  small:
    datasets: [ml-100k]
    protocol: {sample_users: 200}
    questions: {losses: [0.03]}
    interventions: {most_useful: {n: 10}}
    models:
      ease: {l2: {low: 50, high: 900}, trials: 3}
      lightgcn: {epochs: 2}
      ials: {}
      NCL: {recbole: NCL, epochs: 1, num_clusters: 5}
    rerankers: {balance: {weight: match}}
  timed:
    datasets: [shop]
    protocol: {cutoff: 2}
    interventions: {window: {days: 60}}
    models: {blend: {}}
datasets:
  shop: {interactions: events.csv, columns: {user: customer_id, item: sku, timestamp: time}, missing_ids: drop}
EOF

for resolution in ${1:-lowest-direct highest}; do
  uv venv --quiet --python "${2:-python3}" "$work/$resolution"
  bin=$work/$resolution/bin
  uv pip install --quiet --python "$bin/python" --resolution "$resolution" --requirements "$root/pyproject.toml"
  uv pip install --quiet --python "$bin/python" --no-deps --reinstall-package recaudit "$root"
  "$bin/python" --version
  uv pip list --quiet --python "$bin/python" | grep -iE '^(snakemake|numpy|pandas|torch|numba|pydantic) '
  (
    cd "$work"
    rm -rf results policy.yaml keep.csv delete.*
    "$bin/python" "$root/examples/make_events.py"
    "$bin/recaudit" run
    "$bin/recaudit" apply timed --policy window days=60 --as-of 2024-12-31 --sql sqlite --table events
  )
  echo "The $resolution versions work."
done
