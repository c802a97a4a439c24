/* tilecast.h: the program's end of tilecast's emulator protocol, version 1. See docs/emulators.md.
 *
 * C99 or C++, on a little-endian POSIX system such as Linux, Android or macOS. It needs only libc.
 * One thread calls tc_next; any thread may send. Sending keeps none of the caller's memory and
 * returns nothing: a broken connection shows at the next tc_next.
 */
#ifndef TILECAST_H
#define TILECAST_H

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define TC_VERSION 1
/* The socket of a program that tilecast has started. */
#define TC_INHERITED 3

typedef enum {
    TC_KEY_0 = 1, TC_KEY_1, TC_KEY_2, TC_KEY_3, TC_KEY_4, TC_KEY_5, TC_KEY_6, TC_KEY_7, TC_KEY_8, TC_KEY_9,
    TC_KEY_STAR, TC_KEY_POUND, TC_KEY_UP, TC_KEY_DOWN, TC_KEY_LEFT, TC_KEY_RIGHT,
    TC_KEY_SELECT, TC_KEY_SOFT_LEFT, TC_KEY_SOFT_RIGHT,
    TC_KEY_PAD_A, TC_KEY_PAD_B, TC_KEY_PAD_X, TC_KEY_PAD_Y, TC_KEY_PAD_L, TC_KEY_PAD_R, TC_KEY_PAD_START, TC_KEY_PAD_SELECT
} tc_key;
typedef enum { TC_ACT_KEY_DOWN = 1, TC_ACT_KEY_UP, TC_ACT_TOUCH_DOWN, TC_ACT_TOUCH_MOVE, TC_ACT_TOUCH_UP, TC_ACT_PAUSE, TC_ACT_RESUME } tc_act;
typedef enum { TC_FILE_KIND_GAME = 1, TC_FILE_KIND_RESOURCE, TC_FILE_KIND_SAVE, TC_FILE_KIND_STATE } tc_file_kind;
typedef enum { TC_PIXEL_FORMAT_RGB565 = 1, TC_PIXEL_FORMAT_XRGB8888, TC_PIXEL_FORMAT_XRGB1555, TC_PIXEL_FORMAT_RGBX_BYTES } tc_pixel_format;
typedef enum { TC_PAD_LAYOUT_NES = 1, TC_PAD_LAYOUT_GAME_BOY, TC_PAD_LAYOUT_GBA, TC_PAD_LAYOUT_SNES } tc_pad_layout;

/* What a program says of itself. Any text may be NULL. */
typedef struct {
    const char *name, *token;
    int runs_freely, deterministic, snapshots;
    const char *state_version; /* must change whenever older states can no longer be restored */
} tc_identity;

typedef enum {
    TC_NOTHING,  /* the wait is over */
    TC_FILE,     /* file, name, data, size */
    TC_START,    /* width, height, and tc_option; answer with tc_started, or refuse with tc_end */
    TC_STEP,     /* run one frame, then call tc_stepped */
    TC_INPUT,    /* act, key, port, x, y */
    TC_SNAPSHOT, /* answer with tc_state or tc_no_state */
    TC_STOP      /* save, then call tc_end; error says why, if the program was turned away or cut off */
} tc_event_kind;

/* Its pointers are valid until the next tc_next. The numbers are those of the enums above. */
typedef struct {
    tc_event_kind kind;
    uint32_t file, width, height, act, key, x, y, port;
    const char *name, *error;
    const uint8_t *data;
    size_t size;
} tc_event;

typedef struct { uint8_t *data; size_t size, room; } tc_buffer_;

typedef struct {
    /* For the thread that calls tc_next to read. A program that runs freely begins paused, and must then hold still. */
    uint64_t keys;
    int paused;

    int socket_, runs_freely_, broken_, takes_rows_;
    uint32_t input_;
    /* screen_ is the last picture that was sent, and shape_ its width, height and format. */
    uint32_t shape_[3];
    tc_buffer_ out_, in_, options_, text_, screen_;
    pthread_mutex_t sending_;
} tc_agent;

/* Whether a key is down. */
static inline int tc_down(const tc_agent *agent, tc_key key) { return (int)(agent->keys >> key & 1); }

/* The same for the pad in port 0 or 1. See tc_pads. */
static inline int tc_down_on(const tc_agent *agent, uint32_t port, tc_key key) { return port < 2 && (agent->keys >> (32 * port + key) & 1); }

/* ---- The wire. Names that end in an underscore are private. ---- */

enum { TC_MAX_MESSAGE_ = 128 << 10, TC_MAX_PAYLOAD_ = 64 << 20, TC_MAX_SAMPLES_ = 256 << 10, TC_MAX_TEXT_ = 1000, TC_MAX_ROWS_ = 640 };

/* Returns room for more bytes at the buffer's end, or NULL. */
static inline uint8_t *tc_grow_(tc_buffer_ *buffer, size_t more) {
    if (!buffer->data || more > buffer->room - buffer->size) {
        size_t room = buffer->size + more + buffer->size / 2 + 256;
        uint8_t *data = (uint8_t *)realloc(buffer->data, room);
        if (!data) return NULL;
        buffer->data = data, buffer->room = room;
    }
    buffer->size += more;
    return buffer->data + buffer->size - more;
}

/* A protobuf message on its way out. The largest is a hello, with three texts. */
typedef struct { uint8_t data[3 * TC_MAX_TEXT_ + 64]; size_t size; } tc_message_;

static inline void tc_varint_(tc_message_ *message, uint64_t value) {
    for (; value >= 0x80; value >>= 7) message->data[message->size++] = (uint8_t)(value | 0x80);
    message->data[message->size++] = (uint8_t)value;
}

static inline void tc_number_(tc_message_ *message, unsigned field, uint64_t value) {
    if (value) tc_varint_(message, field << 3), tc_varint_(message, value);
}

static inline void tc_bytes_(tc_message_ *message, unsigned field, const void *data, size_t size) {
    tc_varint_(message, field << 3 | 2), tc_varint_(message, size);
    memcpy(message->data + message->size, data, size);
    message->size += size;
}

static inline void tc_text_(tc_message_ *message, unsigned field, const char *text) {
    size_t size = text ? strlen(text) : 0;
    if (size) tc_bytes_(message, field, text, size < TC_MAX_TEXT_ ? size : (size_t)TC_MAX_TEXT_);
}

/* The caller holds the lock. */
static inline void tc_flush_(tc_agent *agent) {
#ifdef MSG_NOSIGNAL
    const int flags = MSG_NOSIGNAL;
#else
    const int flags = 0;
#endif
    for (size_t done = 0; done < agent->out_.size && !agent->broken_;) {
        ssize_t sent = send(agent->socket_, agent->out_.data + done, agent->out_.size - done, flags);
        if (sent >= 0) done += (size_t)sent;
        else if (errno != EINTR) agent->broken_ = 1;
    }
    agent->out_.size = 0;
}

/* Queues one kind of FromProgram, and returns the room for its payload, or NULL. The caller holds the lock. */
static inline uint8_t *tc_queue_(tc_agent *agent, unsigned kind, const tc_message_ *fields, uint64_t size) {
    tc_message_ whole;
    whole.size = 0;
    tc_bytes_(&whole, kind, fields->data, fields->size);
    uint32_t header[2] = {(uint32_t)whole.size, (uint32_t)size};
    uint8_t *out = size <= TC_MAX_PAYLOAD_ ? tc_grow_(&agent->out_, sizeof header + whole.size + (size_t)size) : NULL;
    if (!out) return agent->broken_ = 1, out;
    memcpy(out, header, sizeof header);
    memcpy(out + sizeof header, whole.data, whole.size);
    return out + sizeof header + whole.size;
}

/* Gives up the lock. A stepped program's messages go at the next tc_next, in one write. */
static inline void tc_release_(tc_agent *agent) {
    if (agent->runs_freely_) tc_flush_(agent);
    pthread_mutex_unlock(&agent->sending_);
}

static inline void tc_send_fields_(tc_agent *agent, unsigned kind, const tc_message_ *fields, const void *payload, size_t size) {
    pthread_mutex_lock(&agent->sending_);
    uint8_t *out = tc_queue_(agent, kind, fields, size);
    if (out && size) memcpy(out, payload, size);
    tc_release_(agent);
}

/* Sends a kind whose fields are at most a text and two numbers, in that order from 1. */
static inline void tc_send_(tc_agent *agent, unsigned kind, const char *text, uint32_t first, uint32_t second, const void *payload, size_t size) {
    tc_message_ fields;
    fields.size = 0;
    tc_text_(&fields, 1, text), tc_number_(&fields, 1, first), tc_number_(&fields, 2, second);
    tc_send_fields_(agent, kind, &fields, payload, size);
}

/* Part of a message that has come. */
typedef struct { const uint8_t *at, *end; } tc_span_;
/* A field of it: a number, or bytes. */
typedef struct { uint64_t id, number; tc_span_ bytes; } tc_field_;

static inline int tc_read_varint_(tc_span_ *span, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && span->at < span->end; shift += 7) {
        *value |= (uint64_t)(*span->at & 0x7f) << shift;
        if (*span->at++ < 0x80) return 1;
    }
    return 0;
}

/* Returns 0 at the end, and at anything that does not parse. */
static inline int tc_read_field_(tc_span_ *span, tc_field_ *field) {
    uint64_t tag, size = 0;
    if (!tc_read_varint_(span, &tag)) return 0;
    field->id = tag >> 3, field->number = 0;
    switch (tag & 7) {
    case 0: if (!tc_read_varint_(span, &field->number)) return 0; break;
    case 1: size = 8; break;
    case 2: if (!tc_read_varint_(span, &size)) return 0; break;
    case 5: size = 4; break;
    default: return 0;
    }
    if (size > (uint64_t)(span->end - span->at)) return 0;
    field->bytes.at = span->at;
    field->bytes.end = span->at += size;
    return 1;
}

/* A field that is absent has the number 0 and no bytes. */
static inline tc_field_ tc_find_(tc_span_ message, unsigned id) {
    tc_field_ field, found = {0, 0, {message.at, message.at}};
    while (tc_read_field_(&message, &field))
        if (field.id == id) found = field;
    return found;
}

/* Appends a text and its terminator. */
static inline const char *tc_keep_text_(tc_buffer_ *buffer, tc_span_ text) {
    size_t size = (size_t)(text.end - text.at);
    char *copy = (char *)tc_grow_(buffer, size + 1);
    if (!copy) return "";
    memcpy(copy, text.at, size);
    copy[size] = 0;
    return copy;
}

static inline int tc_receive_(tc_agent *agent, void *into, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(agent->socket_, (uint8_t *)into + done, size - done, 0);
        if (got > 0) done += (size_t)got;
        else if (got == 0 || errno != EINTR) return 0;
    }
    return 1;
}

static inline void tc_take_input_(tc_agent *agent, tc_span_ input, tc_event *event) {
    event->act = (uint32_t)tc_find_(input, 2).number, event->key = (uint32_t)tc_find_(input, 3).number;
    event->x = (uint32_t)tc_find_(input, 4).number, event->y = (uint32_t)tc_find_(input, 5).number;
    event->port = (uint32_t)tc_find_(input, 6).number;
    uint64_t bit = event->key < 32 && event->port < 2 ? (uint64_t)1 << (32 * event->port + event->key) : 0;
    if (event->act == TC_ACT_KEY_DOWN) agent->keys |= bit;
    if (event->act == TC_ACT_KEY_UP) agent->keys &= ~bit;
    if (event->act == TC_ACT_PAUSE || event->act == TC_ACT_RESUME) agent->paused = event->act == TC_ACT_PAUSE;
    pthread_mutex_lock(&agent->sending_);
    agent->input_ = (uint32_t)tc_find_(input, 1).number;
    pthread_mutex_unlock(&agent->sending_);
}

/* Turns one kind of FromAgent into an event. */
static inline tc_event_kind tc_decode_(tc_agent *agent, tc_field_ kind, tc_event *event) {
    tc_span_ fields = kind.bytes;
    agent->text_.size = 0;
    switch (kind.id) {
    case 1:
        event->file = (uint32_t)tc_find_(fields, 1).number;
        event->name = tc_keep_text_(&agent->text_, tc_find_(fields, 2).bytes);
        return TC_FILE;
    case 2:
        event->width = (uint32_t)tc_find_(fields, 3).number, event->height = (uint32_t)tc_find_(fields, 4).number;
        pthread_mutex_lock(&agent->sending_);
        agent->takes_rows_ = tc_find_(fields, 5).number != 0;
        pthread_mutex_unlock(&agent->sending_);
        agent->options_.size = 0;
        for (tc_field_ option; tc_read_field_(&fields, &option);)
            for (unsigned id = 1; option.id == 2 && id <= 2; id++) tc_keep_text_(&agent->options_, tc_find_(option.bytes, id).bytes);
        return TC_START;
    case 3: agent->keys = tc_find_(fields, 1).number; return TC_STEP;
    case 4: tc_take_input_(agent, fields, event); return TC_INPUT;
    case 5: return TC_SNAPSHOT;
    case 6: tc_send_(agent, 13, NULL, 0, 0, NULL, 0); return TC_NOTHING;
    case 7:
        event->error = tc_keep_text_(&agent->text_, tc_find_(fields, 1).bytes);
        if (!*event->error) event->error = NULL;
        return TC_STOP;
    default: return TC_NOTHING;
    }
}

/* ---- Connecting ---- */

/* Connects to a numeric IPv4 address, and returns the socket, or -1 with errno set. */
static inline int tc_dial(const char *address, uint16_t port) {
    struct sockaddr_in to;
    memset(&to, 0, sizeof to);
    to.sin_family = AF_INET, to.sin_port = htons(port);
    if (inet_pton(AF_INET, address, &to.sin_addr) != 1) return errno = EINVAL, -1;
    int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    if (fd >= 0 && connect(fd, (struct sockaddr *)&to, sizeof to) != 0) {
        int cause = errno;
        close(fd);
        return errno = cause, -1;
    }
    if (fd >= 0) setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return fd;
}

/* Takes a socket over, for one game. The hello goes at the first tc_next at the latest. */
static inline void tc_open(tc_agent *agent, int fd, const tc_identity *identity) {
    memset(agent, 0, sizeof *agent);
    pthread_mutex_init(&agent->sending_, NULL);
    agent->socket_ = fd, agent->paused = agent->runs_freely_ = !!identity->runs_freely;
#ifdef SO_NOSIGPIPE
    int on = 1;
    setsockopt(fd, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    tc_message_ hello;
    hello.size = 0;
    tc_number_(&hello, 1, TC_VERSION), tc_text_(&hello, 2, identity->token), tc_text_(&hello, 3, identity->name);
    tc_number_(&hello, 4, !!identity->runs_freely), tc_number_(&hello, 5, !!identity->deterministic);
    tc_number_(&hello, 6, !!identity->snapshots), tc_text_(&hello, 7, identity->state_version);
    tc_send_fields_(agent, 1, &hello, NULL, 0);
}

/* Waits for the next event: for ever if wait_ms is -1. It may return TC_NOTHING early.
 * It also answers the agent's pings, so a program that stops calling it counts as hung. */
static inline tc_event_kind tc_next(tc_agent *agent, tc_event *event, int wait_ms) {
    memset(event, 0, sizeof *event);
    pthread_mutex_lock(&agent->sending_);
    tc_flush_(agent);
    int broken = agent->broken_;
    pthread_mutex_unlock(&agent->sending_);
    struct pollfd readable = {agent->socket_, POLLIN, 0};
    /* What came before a connection broke is still read: it may say why. */
    int ready = wait_ms < 0 && !broken ? 1 : poll(&readable, 1, broken ? 0 : wait_ms);
    if (ready <= 0 && !broken) return TC_NOTHING;

    uint32_t header[2];
    uint8_t *in = NULL;
    agent->in_.size = 0;
    if (ready > 0 && tc_receive_(agent, header, sizeof header) && header[0] <= TC_MAX_MESSAGE_ && header[1] <= TC_MAX_PAYLOAD_)
        in = tc_grow_(&agent->in_, (size_t)header[0] + header[1]);
    if (!in || !tc_receive_(agent, in, agent->in_.size)) {
        event->error = "the connection to tilecast is broken";
        return event->kind = TC_STOP;
    }
    event->data = in + header[0], event->size = header[1];
    tc_span_ message = {in, in + header[0]};
    for (tc_field_ kind; event->kind == TC_NOTHING && tc_read_field_(&message, &kind);) event->kind = tc_decode_(agent, kind, event);
    return event->kind;
}

/* The value of one of the package's options, or NULL. They are known from TC_START until tc_end. */
static inline const char *tc_option(const tc_agent *agent, const char *name) {
    const char *texts = (const char *)agent->options_.data;
    for (size_t at = 0; at < agent->options_.size;) {
        size_t value = at + strlen(texts + at) + 1;
        if (value >= agent->options_.size) break;
        if (strcmp(texts + at, name) == 0) return texts + value;
        at = value + strlen(texts + value) + 1;
    }
    return NULL;
}

/* Ends the game, closes the socket and frees the agent, which no other thread may still be using.
 * An error refuses the game or tells of its fault, and the player reads it. NULL is a peaceful end. */
static inline void tc_end(tc_agent *agent, const char *error) {
    tc_send_(agent, 14, error, 0, 0, NULL, 0);
    tc_flush_(agent);
    close(agent->socket_);
    free(agent->out_.data), free(agent->in_.data), free(agent->options_.data), free(agent->text_.data), free(agent->screen_.data);
    pthread_mutex_destroy(&agent->sending_);
}

/* ---- Answers ---- */

static inline void tc_started(tc_agent *agent) { tc_send_(agent, 2, NULL, 0, 0, NULL, 0); }

/* Ends a step, with the game time that it took. */
static inline void tc_stepped(tc_agent *agent, uint32_t duration_ns) { tc_send_(agent, 3, NULL, duration_ns, 0, NULL, 0); }

static inline void tc_state(tc_agent *agent, const void *state, size_t size) { tc_send_(agent, 11, NULL, 0, 0, state, size); }

static inline void tc_no_state(tc_agent *agent, const char *why) { tc_send_(agent, 11, why && *why ? why : "no reason was given", 0, 0, NULL, 0); }

/* ---- What the game does ---- */

/* Shows a picture of at most 640x480, either way up. pitch is the bytes from one row to the next, or 0 for no padding.
 * Only the rows that have changed are sent. */
static inline void tc_frame(tc_agent *agent, uint32_t width, uint32_t height, tc_pixel_format format, const void *pixels, size_t pitch) {
    size_t row = (size_t)width * (format == TC_PIXEL_FORMAT_RGB565 || format == TC_PIXEL_FORMAT_XRGB1555 ? 2 : 4);
    /* The agent refuses a larger picture by its size alone. */
    size_t rows = width <= TC_MAX_ROWS_ && height <= TC_MAX_ROWS_ ? height : 0, size = 0;
    uint32_t shape[3] = {width, height, (uint32_t)format};
    uint8_t changed[TC_MAX_ROWS_ / 8] = {0};
    pthread_mutex_lock(&agent->sending_);
    int whole = !agent->takes_rows_ || memcmp(shape, agent->shape_, sizeof shape) != 0;
    memcpy(agent->shape_, shape, sizeof shape);
    agent->screen_.size = 0;
    uint8_t *screen = tc_grow_(&agent->screen_, row * rows);
    if (!screen) agent->broken_ = 1, rows = 0;
    for (size_t y = 0; y < rows && row; y++) {
        const uint8_t *drawn = (const uint8_t *)pixels + y * (pitch ? pitch : row);
        if (!whole && memcmp(screen + y * row, drawn, row) == 0) continue;
        memcpy(screen + y * row, drawn, row);
        changed[y / 8] |= (uint8_t)(1 << y % 8), size += row;
    }
    tc_message_ frame;
    frame.size = 0;
    tc_number_(&frame, 1, width), tc_number_(&frame, 2, height), tc_number_(&frame, 3, format), tc_number_(&frame, 4, agent->input_);
    if (!whole) tc_bytes_(&frame, 5, changed, (rows + 7) / 8);
    uint8_t *out = tc_queue_(agent, 4, &frame, size);
    for (size_t y = 0; out && y < rows; y++)
        if (changed[y / 8] >> y % 8 & 1) memcpy(out, screen + y * row, row), out += row;
    tc_release_(agent);
}

/* Plays continuous sound. count includes both channels, which are interleaved, if there are two. */
static inline void tc_samples(tc_agent *agent, const int16_t *pcm, size_t count, uint32_t rate, uint32_t channels) {
    for (size_t part; count > 0; pcm += part, count -= part) {
        part = count < TC_MAX_SAMPLES_ / 2 ? count : TC_MAX_SAMPLES_ / 2;
        tc_send_(agent, 5, NULL, rate, channels, pcm, 2 * part);
    }
}

/* Plays a MIDI, WAV or MP3 file on a channel from 0 to 7, in place of what that played. A size of 0 is silence. */
static inline void tc_sound(tc_agent *agent, uint32_t channel, const void *clip, size_t size, int loop) { tc_send_(agent, 6, NULL, channel, !!loop, clip, size); }

static inline void tc_volume(tc_agent *agent, uint32_t percent) { tc_send_(agent, 7, NULL, percent, 0, NULL, 0); }

static inline void tc_vibrate(tc_agent *agent, uint32_t ms) { tc_send_(agent, 8, NULL, ms, 0, NULL, 0); }

/* Chooses the player's controls. Without it, they are a phone's. */
static inline void tc_pad(tc_agent *agent, tc_pad_layout layout) { tc_send_(agent, 9, NULL, layout, 0, NULL, 0); }

/* The same for a game in which a second player can have a pad of their own: ports is then 2. */
static inline void tc_pads(tc_agent *agent, tc_pad_layout layout, uint32_t ports) { tc_send_(agent, 9, NULL, layout, ports, NULL, 0); }

/* Keeps a file for this player, under a relative name in UTF-8. It comes as a TC_FILE at their next visit. */
static inline void tc_save(tc_agent *agent, const char *name, const void *data, size_t size) { tc_send_(agent, 10, name, 0, 0, data, size); }

static inline void tc_remove_save(tc_agent *agent, const char *name) { tc_send_(agent, 10, name, 0, 1, NULL, 0); }

/* Writes a line of debug output, which tilecast run --log shows. */
static inline void tc_log(tc_agent *agent, const char *text) { tc_send_(agent, 12, text, 0, 0, NULL, 0); }

#endif
