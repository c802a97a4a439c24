// Text and native controls. The host's strings are big-endian, and ours are not.
#include "mrp.h"

enum { FONT_MEDIUM = 1, BUTTONS_OK_CANCEL = 1, EDIT_ANY = 0 };

typedef struct {
    Char units[TEXT_MAX + 1];
} HostText;

static const Char *to_host(HostText *buffer, const Char *text) {
    int length = 0;
    for (; length < TEXT_MAX && text[length]; length++) buffer->units[length] = __builtin_bswap16(text[length]);
    buffer->units[length] = 0;
    return buffer->units;
}

void text_draw(const Char *text, int x, int y, Colour colour) {
    HostText buffer;
    HOST(123, int, const Char *, int, int, int, int, int, int, int)
    (to_host(&buffer, text), x, y, colour >> 8 & 0xf8, colour >> 3 & 0xfc, colour << 3 & 0xf8, true, FONT_MEDIUM);
}

int text_width(const Char *text) {
    int total = 0;
    for (int i = 0; i < TEXT_MAX && text[i]; i++) {
        int width, height;
        HOST(30, void *, int, int, int *, int *)(text[i], FONT_MEDIUM, &width, &height);
        total += width;
    }
    return total;
}

int menu_open(const Char *title, const Char *const *items, int count) {
    HostText buffer;
    int menu = HOST(63, int, const Char *, int)(to_host(&buffer, title), count);
    for (int i = 0; i < count; i++) HOST(64, int, int, const Char *, int)(menu, to_host(&buffer, items[i]), i);
    HOST(65, int, int)(menu);
    return menu;
}

int dialog_open(const Char *title, const Char *text) {
    HostText first, second;
    return HOST(69, int, const Char *, const Char *, int)(
        to_host(&first, title), to_host(&second, text), BUTTONS_OK_CANCEL);
}

int edit_open(const Char *title, const Char *text, int max_length) {
    HostText first, second;
    return HOST(75, int, const Char *, const Char *, int, int)(
        to_host(&first, title), to_host(&second, text), EDIT_ANY, max_length);
}

int edit_read(int edit, Char *text, int max_length) {
    const uint8_t *bytes = HOST(77, const uint8_t *, int)(edit);
    int length = 0;
    for (; bytes && length < max_length && (bytes[0] || bytes[1]); bytes += 2) {
        text[length++] = bytes[0] << 8 | bytes[1];
    }
    text[length] = 0;
    return length;
}
