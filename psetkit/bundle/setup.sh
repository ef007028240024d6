#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")
source=$root/source
version=$(cat "$source/python-version")
packages=(--requirement "$source/requirements.txt" --constraint "$source/constraints.txt")

# A base image of your own may already have this Python and these packages.
python=$(command -v "python${version%.*}" || true)
if ! { [ -n "$python" ] && "$python" -m pip install --quiet --no-index --dry-run "${packages[@]}" 2>/dev/null; }; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update --quiet
    apt-get install --quiet --yes python3-venv libseccomp2 libgomp1
    # Ubuntu's own Python is too old, so uv fetches the one that proved the release, or a later patch.
    python3 -m venv "$root/installer"
    "$root/installer/bin/pip" install --quiet uv
    UV_PYTHON_INSTALL_DIR=$root/python "$root/installer/bin/uv" venv --seed --python "~=$version" "$root/venv"
    python=$root/venv/bin/python
    # The usual build of torch brings several gigabytes of CUDA.
    if torch=$(grep -i '^torch==' "$source/constraints.txt"); then
        "$root/installer/bin/uv" pip install --no-cache --python "$python" --no-deps --torch-backend cpu "$torch" ||
            echo "There is no CPU build of $torch, so the usual one is installed."
    fi
    "$python" -m pip install --quiet --no-cache-dir "${packages[@]}"
fi
echo "$python" > "$source/python-path"

# Students' code may run as another user, who needs these and nothing else of the bundle.
"$python" -m compileall -q "$source/packages" > /dev/null || true
chmod -R a+rX,go-w "$source/packages"
[ ! -d "$source/shared" ] || chmod -R a+rX,go-w "$source/shared"

# The build fails here if the solution does not earn every point.
PYTHONPATH=$source/packages${PYTHONPATH:+:$PYTHONPATH} "$python" -P -m psetkit.bundle.run prove "$source"
