#include <difference.h>
#include <scale.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    if (argc != 4) {
        fputs("usage: blend SHARE FROM TO\n", stderr);
        return 2;
    }
    const float from = strtof(argv[2], NULL);
    float way = strtof(argv[3], NULL);
    difference(1, &from, &way);
    scale(1, strtof(argv[1], NULL), &way);
    printf("%g\n", from + way);
    return 0;
}
