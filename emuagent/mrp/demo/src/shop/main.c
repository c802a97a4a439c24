// shop is for tests of billing. It redraws after boot and each event.
//
// The top of the picture is the struct `state`, drawn as the probe draws its own. The Go package shop reads it.
//
//   1 buy the registration through the plugin     2 buy an item through the plugin
//   3 buy the registration by two SMS             4 buy an item by one SMS
//   5 register for nothing through the plugin     6 ask for an item through the plugin until it is paid
//   7 send an SMS, and take the item whatever becomes of it
//   8 the same after three seconds, and resend every half second until it has gone
//
// Every other key counts as a move. shop.sav holds the items. As in commercial games, the plugin remembers a
// registration that was bought through it, and one by SMS is a licence file that holds only for the SIM that paid.
#include "shop.h"

enum { SIGNATURE = 0x53484f50, CELL_WIDTH = 5, CELL_HEIGHT = 8 };

#define SAVE_FILE "shop.sav"
#define LICENCE_FILE "gsidbak/shop.sid"

static struct {
    uint32_t signature, registered, items;
    uint32_t refusals; // those that the game has heard
    uint32_t moves;
} state = {.signature = SIGNATURE};

static struct {
    uint32_t imei[4], imsi[4], rest[8];
} phone;

static enum { IDLE, SECOND_PART, INSISTING, SENDING_LATE, RESENDING } doing;
static uint32_t began;

static void draw(void) {
    static const Char *const lines[] = {u"1 注册 Register", u"2 道具 Item", u"3 短信注册 Register by SMS", u"4 短信道具 Item by SMS"};
    const uint32_t *words = &state.signature;
    fill(0, 0, screen.width, screen.height, RGB(0x000000));
    for (int row = 0; row < (int)sizeof state / 4; row++) {
        for (int bit = 0; bit < 32; bit++) {
            if (words[row] >> bit & 1) fill(bit * CELL_WIDTH, row * CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT, RGB(0xffffff));
        }
    }
    for (int i = 0; i < COUNT(lines); i++) text_draw(lines[i], 8, 56 + 20 * i, RGB(0xffffff));
    text_draw(state.registered ? u"已注册 Registered" : u"试玩 Trial", 8, 148, RGB(0xffd040));
    for (int i = 0; i < min(state.items, 12); i++) text_draw(u"★", 8 + 18 * i, 172, RGB(0xffd040));
    screen_flush();
}

static void give_item(void) {
    state.items++;
    save_write(SAVE_FILE, &state.items, sizeof state.items);
}

static void read_sim(void) { HOST(35, int, void *)(&phone); }

static bool licensed(void) {
    uint32_t licence[COUNT(phone.imsi)];
    read_sim();
    return save_read(LICENCE_FILE, licence, sizeof licence) && HOST(9, int, void *, void *, int)(licence, phone.imsi, sizeof licence) == 0;
}

static void registration_answered(int result) {
    if (result == 0) state.registered = true;
    else state.refusals++;
}

static void item_answered(int result) {
    if (result == 0) {
        give_item();
        doing = IDLE;
        return;
    }
    state.refusals++;
    if (doing == INSISTING) timer_start(100);
}

static void register_by_plugin(int fen, const Char *text) {
    if (plugin_registered()) state.registered = true;
    else if (!plugin_charge(REGISTRATION, fen, u"注册 Register", text, registration_answered)) state.refusals++;
}

static void item_by_plugin(void) {
    if (!plugin_charge(ITEM, 200, u"道具 Item", u"一颗星，2元。A star for 2 yuan.", item_answered)) state.refusals++;
}

static bool send(Kind kind, int part, int parts) {
    bool sent = sms_send_part(kind, part, parts, began);
    state.refusals += !sent;
    return sent;
}

static void register_by_sms(void) {
    began = uptime_ms();
    if (!send(REGISTRATION, 1, 2)) return;
    read_sim();
    save_write(LICENCE_FILE, phone.imsi, sizeof phone.imsi);
    state.registered = true;
    doing = SECOND_PART;
    timer_start(1000);
}

static void press(Key key) {
    switch (key) {
    case KEY_1: register_by_plugin(400, u"完整版，4元。The whole game for 4 yuan."); break;
    case KEY_2: item_by_plugin(); break;
    case KEY_3: register_by_sms(); break;
    case KEY_4:
        began = uptime_ms();
        if (send(ITEM, 1, 1)) give_item();
        break;
    case KEY_5: register_by_plugin(0, u"免费注册。Free."); break;
    case KEY_6: doing = INSISTING, item_by_plugin(); break;
    case KEY_7: began = uptime_ms(), give_item(), send(ITEM, 1, 1); break;
    case KEY_8: doing = SENDING_LATE, timer_start(3000); break;
    default: state.moves++;
    }
}

void game_start(void) {
    plugin_load();
    save_read(SAVE_FILE, &state.items, sizeof state.items);
    state.registered = plugin_registered() || licensed();
    draw();
}

void game_event(Event event, int a, int b) {
    if (!plugin_takes(event, a, b) && event == EVENT_KEY_DOWN) press(a);
    draw();
}

void game_timer(void) {
    switch (doing) {
    case IDLE: break;
    case SECOND_PART: doing = IDLE, send(REGISTRATION, 2, 2); break;
    case INSISTING: item_by_plugin(); break;
    case SENDING_LATE:
        began = uptime_ms();
        give_item();
        doing = RESENDING;
        __attribute__((fallthrough));
    case RESENDING:
        if (send(ITEM, 1, 1)) doing = IDLE;
        else timer_start(500);
    }
    draw();
}
