extends: ../common.yaml
name: saxpy-difference
summary: Subtracts vectors, with saxpy
needs: [../saxpy]
