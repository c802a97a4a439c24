// The two ways in which a game charges.
#pragma once

#include "mrp.h"

typedef enum { REGISTRATION, ITEM } Kind;

// plugin_load does what the wrapper of a commercial game does at boot.
void plugin_load(void);
// plugin_takes offers an event to the plugin, and reports whether it was the plugin's own.
bool plugin_takes(int event, int a, int b);
bool plugin_registered(void);
// plugin_charge reports whether the answer will come. That is 0 if the player paid.
bool plugin_charge(Kind kind, int fen, const Char *title, const Char *text, void (*answer)(int));

// sms_send_part sends one message of the purchase that began at an uptime, and reports whether it went.
bool sms_send_part(Kind kind, int part, int parts, uint32_t began);
