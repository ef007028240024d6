#!/usr/bin/env bash
# Gradescope runs this as root for each submission, in a new container.
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
source=$root/source

# Without valid results a student would be told nothing, so these stand until there are better.
mkdir -p "$root/results"
cp "$source/not-started.json" "$root/results/results.json"

export PYTHONPATH=$source/packages${PYTHONPATH:+:$PYTHONPATH}
"$(cat "$source/python-path")" -P -m psetkit.bundle.run grade "$source"
exit 0
