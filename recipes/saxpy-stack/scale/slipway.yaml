extends: ../common.yaml
name: saxpy-scale
summary: Scales a vector, with saxpy
needs: [../saxpy]
