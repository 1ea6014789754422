/* Traces rays whose cost rises along the image. Usage: rays CHUNK */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NR_RAYS = 1 << 20 };

static float image[NR_RAYS];

int main(int argc, char **argv)
{
    const int chunk = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
#pragma omp parallel for schedule(dynamic, chunk)
    for (int ray = 0; ray < NR_RAYS; ray++) {
        float light = 1;
        for (int bounce = 0; bounce < ray / (NR_RAYS / 32); bounce++)
            light = sqrtf(light + (float)bounce);
        image[ray] = light;
    }
    printf("%g\n", image[chunk % NR_RAYS]);
    return 0;
}
