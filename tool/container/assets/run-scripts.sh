# shellcheck shell=bash
# Runs each NUL-terminated text from stdin in a subshell, and ends its output with the mark $1 and its exit code.

# The shell would report a subshell that a signal ends.
exec 3>&2 2>/dev/null
while IFS= read -rd '' slipway_text; do
    slipway_before=(/proc/[0-9]*)
    (set --; eval "$slipway_text") </dev/null 2>&3 3>&-
    slipway_status=$?
    slipway_after=(/proc/[0-9]*)
    # A process that is left behind could write into the output of the next script, which therefore gets a new shell.
    [[ ${slipway_before[*]} == "${slipway_after[*]}" ]] || exit $slipway_status
    printf '\1%s%03d' "$1" $slipway_status
    printf '\1%s%03d' "$1" $slipway_status >&3
done
