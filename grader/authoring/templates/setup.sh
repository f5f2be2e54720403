#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
source_folder="$(cd "$(dirname "$0")" && pwd)"
venv="${ACTIVATION_KIT_VENV:-/opt/activation-kit}"

# The system's Python, since student code may run as a user who cannot look into /root.
python=python3
/usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
if ! "/usr/bin/$python" -c 'import ensurepip, ctypes; ctypes.CDLL("libseccomp.so.2")'; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y "$python" "$python-venv" libseccomp2
fi

"/usr/bin/$python" -m venv "$venv"
# Add here any other library that your students may import.
"$venv/bin/pip" install --no-cache-dir "$source_folder/kit" scipy scikit-learn

# Where there is no Landlock, file modes keep the checks and keys from student code.
chmod -R go-rwx "$venv"/lib/python*/site-packages/grader "$source_folder"
