#!/usr/bin/env bash
# A RUSTC_WRAPPER for size.py. It writes the CPU time of each crate to a file in $CPU_TIMES.
"$@" || exit
if [ -n "${CARGO_CRATE_NAME:-}" ]; then
    LC_ALL=C times > "$CPU_TIMES/$CARGO_PKG_NAME.$CARGO_CRATE_NAME"
fi
