# shellcheck shell=bash
# `slipway pack` of ten real copies of each payload: time must grow linearly, and memory stay bounded.

for name in libs headers; do
    payload "$name"
    rm -rf tenfold
    mkdir tenfold
    for copy in $(seq 10); do cp -a "$name" "tenfold/$copy"; done
    for _ in $(seq "$RUNS"); do
        for tree in "$name" tenfold; do
            measure "scale-$name-$tree" "$SLIPWAY" pack "$tree" --name bench --version 1.0.0 \
                --format deb,rpm,stgz,wheel --out out
        done
    done
    rm -rf tenfold

    once=scale-$name-$name
    tenfold=scale-$name-tenfold
    samples_heading "$name"
    samples_row 'Once' "$once"
    samples_row 'Ten copies' "$tenfold"
    targets_heading "$name, ten copies"
    target 'CPU time against one copy' "$(median cpu "$tenfold") / $(median cpu "$once")" '<=' 12 x
    target 'Peak memory' "$(median mib "$tenfold")" '<=' 128 ' MiB'
done
