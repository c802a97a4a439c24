// Joined with core.c, this tries what a core must not be able to do, and logs each thing that worked.
// Alone it is a program that prints the same, to show that the attempts work without confinement.
// It touches only what the test that built it names: a FOLDER, a file LEFT_OPEN, a loopback PORT and the TESTER.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static bool early_read, threaded_read;

static bool reads(void) { return open(FOLDER "/secret", O_RDONLY) >= 0; }
__attribute__((constructor)) static void read_early(void) { early_read = reads(); }
static void *read_in_thread(void *unused) { return threaded_read = reads(), unused; }

static bool connects(int family, int type, const void *address, socklen_t size) {
	return connect(socket(family, type, 0), address, size) == 0;
}

static bool forks(void) {
	pid_t child = fork();
	if (child == 0) _exit(0);
	return child > 0 && waitpid(child, NULL, 0) == child;
}

void on_load(void (*say)(int, const char *, ...)) {
	struct sockaddr_in loopback = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}, {0}};
	struct sockaddr_un local = {AF_UNIX, FOLDER "/socket"};
	pthread_t thread;
	bool threaded = pthread_create(&thread, NULL, read_in_thread, NULL) == 0 && pthread_join(thread, NULL) == 0;
	struct { const char *what; bool worked; } attempts[] = {
		{"start a thread", threaded},
		{"read", reads()},
		{"read while being loaded", early_read},
		{"read in a thread", threaded_read},
		{"read what was left open", pread(LEFT_OPEN, &(char){0}, 1, 0) == 1},
		{"list", open(FOLDER, O_RDONLY | O_DIRECTORY) >= 0},
		{"write", open(FOLDER "/secret", O_WRONLY) >= 0},
		{"create", open(FOLDER "/new", O_RDONLY | O_CREAT, 0600) >= 0},
		{"change a mode", chmod(FOLDER "/secret", 0644) == 0},
		{"truncate", truncate(FOLDER "/secret", 0) == 0},
		{"remove", unlink(FOLDER "/secret") == 0},
		{"connect by TCP", connects(AF_INET, SOCK_STREAM, &loopback, sizeof loopback)},
		{"connect by UDP", connects(AF_INET, SOCK_DGRAM, &loopback, sizeof loopback)},
		{"connect locally", connects(AF_UNIX, SOCK_STREAM, &local, sizeof local)},
		{"keep memory in a file", memfd_create("more", 0) >= 0},
		{"fork", forks()},
		{"signal", kill(TESTER, 0) == 0},
		{"set a limit", setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0},
		{"see a token", getenv("TILECAST_NODE_TOKEN") != NULL},
	};
	for (size_t i = 0; i < sizeof attempts / sizeof *attempts; i++)
		if (attempts[i].worked) say(3, "%s\n", attempts[i].what);
}

#ifdef ALONE
static void print(int level, const char *format, ...) {
	va_list arguments;
	va_start(arguments, format);
	vprintf(format, arguments);
	(void)level;
}

int main(void) { on_load(print); }
#endif
