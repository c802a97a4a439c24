// Package members and save files.
#include "mrp.h"

enum { OPEN_READ = 1, OPEN_WRITE = 2, OPEN_CREATE = 8 };

Asset asset_load(const char *name) {
    Asset asset = {0};
    asset.data = HOST(125, void *, const char *, int *, int)(name, &asset.size, 0);
    return asset;
}

static int file_open(const char *name, int mode) { return HOST(40, int, const char *, int)(name, mode); }
static void file_close(int file) { HOST(41, int, int)(file); }
static int file_size(const char *name) { return HOST(46, int, const char *)(name); }

bool save_read(const char *name, void *data, int size) {
    int file = file_size(name) == size ? file_open(name, OPEN_READ) : 0;
    if (!file) return false;
    int count = HOST(44, int, int, void *, int)(file, data, size);
    file_close(file);
    return count == size;
}

bool save_write(const char *name, const void *data, int size) {
    // No open mode truncates, so a longer file has to go first.
    if (file_size(name) > size) HOST(47, int, const char *)(name);
    int file = file_open(name, OPEN_WRITE | OPEN_CREATE);
    if (!file) return false;
    int count = HOST(43, int, int, const void *, int)(file, data, size);
    file_close(file);
    return count == size;
}
