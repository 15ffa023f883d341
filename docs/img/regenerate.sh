#!/bin/sh
# Draws the README's picture and the web page's recording. It needs no display.
set -eu
cd "$(dirname "$0")"
view() { ${MARSILEA:-cargo run --quiet --} view "$@"; }
view valley --steps 1500 --window 1280x780 --flow tracers --screenshot viewer.png
view valley --steps 2100 --window 640x600 --movie flood.gif
