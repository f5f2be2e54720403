#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
source_folder="$(cd "$(dirname "$0")" && pwd)"
venv="${ACTIVATION_KIT_VENV:-/opt/activation-kit}"

apt_install() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y "$@"
}

# A system Python, since student code may run as a user who cannot look into /root.
python=python3
if ! /usr/bin/python3 -c 'import sys; v = sys.version_info; sys.exit(v < (3, 11) or v[3] != "final")'; then
    # Ubuntu 22.04's own python3.11 is a release candidate.
    python=python3.12
    apt_install software-properties-common gnupg
    add-apt-repository -y ppa:deadsnakes/ppa
fi
if ! "/usr/bin/$python" -c 'import ensurepip, ctypes; ctypes.CDLL("libseccomp.so.2")'; then
    apt_install "$python" "$python-venv" libseccomp2
fi

"/usr/bin/$python" -m venv "$venv"
# Add here any other library that your students may import.
"$venv/bin/pip" install --no-cache-dir "$source_folder/kit" scipy scikit-learn

# Each submission gets a fresh copy of this image, so what is compiled now is compiled once.
XDG_CACHE_HOME="$source_folder/cache" "$venv/bin/python" -m grader.authoring.warm_up

# Where there is no Landlock, file modes keep the checks and keys from student code.
chmod -R go-rwx "$venv"/lib/python*/site-packages/grader "$source_folder"
