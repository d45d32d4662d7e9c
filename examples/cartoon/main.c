/* Draws a cartoon of a binary PPM with no comments: cartoon_ppm < photo.ppm > cartoon.ppm */
#include <cartoon.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int width = 0;
    int height = 0;
    if (scanf("P6 %5d %5d 255", &width, &height) != 2 || getchar() == EOF || width < 1 || height < 1) {
        fputs("the input is not a binary PPM of 8 bits\n", stderr);
        return 1;
    }
    const size_t size = (size_t)width * (size_t)height * 3;
    const tw_view picture = tw_image(malloc(size), TW_U8, width, height, 3);
    if (picture.data == NULL || fread(picture.data, 1, size, stdin) != size) {
        fputs("the input is cut short, or too large\n", stderr);
        return 1;
    }

    tw_context context = {0};
    if (cartoon(&context, &picture, 90.0F, &picture) != TW_OK) {
        fprintf(stderr, "%s\n", context.error);
        return 1;
    }
    printf("P6 %d %d 255\n", width, height);
    return fwrite(picture.data, 1, size, stdout) == size ? 0 : 1;
}
