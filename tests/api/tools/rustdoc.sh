#!/bin/sh
# rustdoc's JSON is unstable. If cargo itself saw this variable, it would rebuild every dependency.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@"
