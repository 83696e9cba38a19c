extends: ../common.yaml
name: saxpy-blend
summary: Finds a point between two numbers
needs: [../difference, ../scale]
verify:
  - name: a quarter of the way
    run: test "$(blend 0.25 10 30)" = 15
