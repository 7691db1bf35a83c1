#!/usr/bin/env bash
# Installs the committed gengap outside the checkout in three ways, under paths with spaces, and runs the smoke config:
# from a wheel and from a git URL for each Python given, and from envs/environment.yaml with micromamba.
#   tools/prove_install.sh python3.11 python3.12 python3.13
# ONLY='[pac, grokking_mlp]' shortens the runs.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work="$(mktemp --directory)/with spaces"
trap 'rm -rf "$(dirname "$work")"' EXIT
git clone --quiet "$checkout" "$work/clone"
smoke=(run --cores 8 --configfile config/smoke.yaml --config "only=${ONLY:-[]}")

for python in "$@"; do
    release=$("$python" --version)
    "$python" -m venv "$work/$release/venv"
    cd "$work/$release"
    venv/bin/python -m pip wheel --quiet --no-deps "$work/clone"
    venv/bin/python -m pip install --quiet gengap-*.whl --constraint "$work/clone/envs/requirements.txt"
    venv/bin/gengap "${smoke[@]}" > wheel.log 2>&1 || { cat wheel.log; exit 1; }
    test -s results/smoke/report.pdf
    venv/bin/python -m pip install --quiet --force-reinstall --no-deps "git+file://${work// /%20}/clone"
    venv/bin/gengap "${smoke[@]}" > git.log 2>&1
    grep --quiet "Nothing to be done" git.log
    mv results from-wheel
    venv/bin/gengap "${smoke[@]}" > git.log 2>&1 || { cat git.log; exit 1; }
    diff --recursive --exclude=logs --exclude=checkpoints --exclude='*.npz' from-wheel results
    echo "$release: from the wheel: $(grep '^Computed' wheel.log) From git, the same bytes."
done

cd "$work/clone"
micromamba create --quiet --yes --prefix "$work/../conda" --file envs/environment.yaml > conda.log
micromamba run --prefix "$work/../conda" gengap "${smoke[@]}" > conda.log 2>&1 || { cat conda.log; exit 1; }
test -s results/smoke/report.pdf
echo "micromamba: $(grep '^Computed' conda.log)"
