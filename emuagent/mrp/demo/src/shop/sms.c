// Charging by premium SMS, in the coded form that most such games use.
#include "shop.h"

enum { BODY_SIZE = 81, AT_PARTS = 39, AT_PART = 40, AT_KIND = 43, AT_BEGAN = 45, WANTS_RESULT = 24 };

bool sms_send_part(Kind kind, int part, int parts, uint32_t began) {
    static const char alphabet[] = "abcdefgDijkABChEFGHIJKLMNOPQRSTUVWXYZ0123456789lmnopqrstuvw/yz+x";
    uint8_t body[BODY_SIZE] = "\4tile\4cast";
    body[AT_PARTS] = parts;
    body[AT_PART] = part;
    body[AT_KIND] = kind;
    for (int i = 0; i < 4; i++) body[AT_BEGAN + i] = began >> (24 - 8 * i);

    char text[8 + BODY_SIZE / 3 * 4], *end = text + sprintf(text, "SHOP ");
    for (int i = 0; i < BODY_SIZE; i += 3) {
        uint32_t group = body[i] << 16 | body[i + 1] << 8 | body[i + 2];
        for (int shift = 18; shift >= 0; shift -= 6) *end++ = alphabet[group >> shift & 63];
    }
    *end = 0;
    return HOST(59, int, const char *, const char *, int)("10668001", text, WANTS_RESULT) == 0;
}
