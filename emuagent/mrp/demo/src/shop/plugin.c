// Charging through the billing plugin.
#include "shop.h"

enum { TABLE_SLOTS = 150, CALL_START = 0, CALL_EVENT = 1, CALL_TRAMPOLINE = 10 };
enum { OPERATION_CHARGE = 0x30, OPERATION_REGISTERED = 0x31 };

static void *table[TABLE_SLOTS];
static int (*helper)(void *, int, const void *, int);
static int (*trampoline)(int, const void *, void *, int, int, int, void *, void *);
static void *function;

static int service(int group, int request, int module, void *given, int a, int b, int c, int last) {
    (void)a, (void)b, (void)c;
    if (group == 1 && request == 0x24 && module == 10 && last == 2) function = given;
    return 0;
}

static void *descriptor[11] = {[10] = service};
static void *context[5] = {[3] = descriptor};

static int register_helper(void *given) {
    helper = given;
    return 0;
}

void plugin_load(void) {
    char *package = host_table[100], own[128];
    memcpy(own, package, sizeof own);
    sprintf(package, "plugins/netpay.mrp");
    void **image = asset_load("smsend.ext").data;
    memcpy(package, own, sizeof own);
    if (!image) return;

    memcpy(table, host_table, sizeof table);
    table[25] = register_helper;
    image[0] = table;
    image[1] = context;
    ((int (*)(int))(image + 2))(0);
    // A real wrapper would crash later, as it frees the plugin's data area.
    if (!context[0] || ((void **)context[0])[-1] != context[1]) __builtin_trap();
    trampoline = (void *)helper(context, CALL_TRAMPOLINE, NULL, 0);
    helper(context, CALL_START, NULL, 0);
}

bool plugin_takes(int event, int a, int b) {
    int input[] = {event, a, b};
    return helper && helper(context, CALL_EVENT, input, sizeof input) == 0;
}

static bool ask(int operation, const void *request, void *answer) {
    return function && trampoline(operation, request, answer, 0, 0, 0x111, context, function) == 0;
}

bool plugin_registered(void) { return ask(OPERATION_REGISTERED, NULL, NULL); }

static void to_big_endian(Char *to, const Char *text) {
    while ((*to++ = __builtin_bswap16(*text++))) {}
}

bool plugin_charge(Kind kind, int fen, const Char *title, const Char *text, void (*answer)(int)) {
    Char host_title[TEXT_MAX + 1], host_text[TEXT_MAX + 1];
    to_big_endian(host_title, title);
    to_big_endian(host_text, text);
    struct {
        int kind, fen, point;
        const Char *title, *text;
    } request = {kind, fen, 0, host_title, host_text};
    return ask(OPERATION_CHARGE, &request, answer);
}
