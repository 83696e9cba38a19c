# Four projects in a diamond: blend needs difference and scale, and both of those need saxpy.
name: saxpy-stack
needs: [blend]
