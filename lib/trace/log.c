// SPDX-License-Identifier: MIT
#include "log.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/deadline.h"
#include "file.h"
#include "profile/recording.h"

#define FLUSH_SIZE (128 << 10)
#define MAX_STRING_LENGTH 1024
/* Enough for sixteen strings that are all escapes, and their numbers. */
#define MAX_EVENT_SIZE (128 << 10)
#define NS_PER_US 1000

pthread_mutex_t trace_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t trace_has_events = PTHREAD_COND_INITIALIZER;

static struct trace_file file = { .fd = -1 };
static char file_path[PATH_MAX];
static bool closed;
static unsigned int generation;
static pid_t process; /* zero until the file has its name */
static int lost_to; /* the error of a write that failed, until the file says so */

static char text[FLUSH_SIZE + MAX_EVENT_SIZE + sizeof(TRACE_CLOSING)];
static size_t length;
static unsigned int depth;

static void put_bytes(const char *bytes, size_t count)
{
	count = MIN(count, FLUSH_SIZE + MAX_EVENT_SIZE - length);
	memcpy(text + length, bytes, count);
	length += count;
}

static inline void put(const char *string)
{
	put_bytes(string, strlen(string));
}

/* Neither the locale nor printf()'s cost is wanted here. */
static void put_digits(uint64_t value, size_t least)
{
	char digits[20];
	size_t first = sizeof(digits);

	for (; value || sizeof(digits) - first < least; value /= 10)
		digits[--first] = (char)('0' + value % 10);
	put_bytes(digits + first, sizeof(digits) - first);
}

/* Bytes in the well-formed UTF-8 character of more than one that starts here, or zero. */
static size_t sequence_length(const unsigned char *bytes)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t count = 0;
	uint32_t point;

	while (bytes[0] & 0x80 >> count)
		count++;
	if (count < 2 || count > 4)
		return 0;
	point = bytes[0] & 0x7f >> count;
	for (size_t i = 1; i < count; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3f);
	}
	if (point < least[count] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
		return 0;
	return count;
}

static bool is_plain(unsigned char byte)
{
	return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

/* Returns how many bytes the character had. */
static size_t put_special(const unsigned char *bytes)
{
	const size_t count = sequence_length(bytes);
	char escape[sizeof("\\ufffd")];

	if (count) {
		put_bytes((const char *)bytes, count);
		return count;
	}
	snprintf(escape, sizeof(escape), "\\u%04x", *bytes < 0x80 ? *bytes : 0xfffd);
	put(escape);
	return 1;
}

static void put_quoted(const char *string)
{
	const unsigned char *bytes = (const unsigned char *)string;

	put("\"");
	for (size_t at = 0; bytes[at] && at < MAX_STRING_LENGTH;) {
		const size_t start = at;

		while (at < MAX_STRING_LENGTH && is_plain(bytes[at]))
			at++;
		if (at > start)
			put_bytes(string + start, at - start);
		else
			at += put_special(bytes + at);
	}
	put("\"");
}

/* Keys are the library's own, and need no escapes. */
static void put_key(const char *key)
{
	put(text[length - 1] == '{' ? "\"" : ",\"");
	put(key);
	put("\":");
}

void log_string(const char *key, const char *value)
{
	put_key(key);
	put_quoted(value);
}

void log_number(const char *key, int64_t value)
{
	put_key(key);
	if (value < 0)
		put("-");
	put_digits(value < 0 ? -(uint64_t)value : (uint64_t)value, 1);
}

void log_enter(const char *key)
{
	put_key(key);
	put("{");
	depth++;
}

void log_leave(void)
{
	put("}");
	depth--;
}

void log_event(enum phase phase, const struct track *track, int64_t time)
{
	if (!length)
		pthread_cond_broadcast(&trace_has_events);
	put(TRACE_SEPARATOR "{\"ph\":\"");
	put_bytes(&(char){ (char)phase }, 1);
	put("\",\"pid\":");
	put_digits(process, 1);
	put(",\"tid\":");
	put_digits(track->id, 1);
	put(",\"ts\":");
	put_digits(time / NS_PER_US, 1);
	put(".");
	put_digits(time % NS_PER_US, 3);
	depth = 1;
}

void log_named_event(enum phase phase, const struct track *track, int64_t time,
		     const char *category, const char *name)
{
	log_event(phase, track, time);
	log_string("cat", category);
	log_string("name", name);
	log_enter("args");
}

static void close_objects(void)
{
	while (depth)
		log_leave();
}

void log_end(void)
{
	close_objects();
	if (length >= FLUSH_SIZE)
		log_flush();
}

void log_flow(enum phase phase, const struct track *track, int64_t time, uint32_t flow)
{
	/* It is unique in the file, and below 2^53 for viewers that hold it in a double. */
	const int64_t id = (int64_t)process << 30 | (flow & ((1U << 30) - 1));

	log_event(phase, track, time);
	put(",\"cat\":\"submit\",\"name\":\"submit\",\"bp\":\"e\"");
	log_number("id", id);
	log_end();
}

static void put_name(const char *kind, const struct track *track, const char *name)
{
	log_named_event(PHASE_METADATA, track, 0, "__metadata", kind);
	log_string("name", name);
	close_objects();
}

/* Tracks give their names again as they are next used. */
static void begin_generation(void)
{
	generation++;
	process = getpid();
	put_name("process_name", &(struct track){ .id = process }, program_invocation_short_name);
}

bool log_knows_track(const struct track *track)
{
	return track->named_in == generation;
}

void log_name_track(struct track *track, const char *name)
{
	track->named_in = generation;
	put_name("thread_name", track, name);
	log_end();
}

int64_t track_advance(struct track *track, int64_t time)
{
	track->latest = MAX(time, track->latest + MIN_TIME_STEP);
	return track->latest;
}

/* Notes in the trace that events were lost, since the library has nowhere else to report that. */
static void put_loss(void)
{
	char meaning[128];

	log_named_event(PHASE_INSTANT, &(struct track){ .id = process }, deadline_after(0), "trace",
			"events were lost");
	log_string("error", strerror_r(-lost_to, meaning, sizeof(meaning)));
	close_objects();
}

void log_flush(void)
{
	int ret;

	if (!length || closed) {
		length = 0;
		return;
	}
	if (lost_to)
		put_loss();
	ret = trace_file_append(&file, text, length);
	length = 0;
	if (ret)
		generation++;
	lost_to = ret;
}

void log_close(void)
{
	log_flush();
	closed = true;
}

static int expand(const char *pattern, char path[PATH_MAX])
{
	size_t used = 0;

	for (const char *next = pattern; *next && used < PATH_MAX; next++) {
		const bool is_escape = *next == '%';

		next += is_escape;
		if (!is_escape || *next == '%')
			path[used++] = *next;
		else if (*next == 'p')
			used += snprintf(path + used, PATH_MAX - used, "%d", getpid());
		else
			return fail(EINVAL,
				    "ACCEL_TRACE is '%s', but only %%p and %%%% can be used in it",
				    pattern);
	}
	if (used >= PATH_MAX)
		return fail(ENAMETOOLONG, "ACCEL_TRACE is longer than a path can be");
	path[used] = '\0';
	return 0;
}

int log_open(const char *pattern)
{
	char path[PATH_MAX];
	int ret = expand(pattern, path);

	if (ret)
		return ret;
	if (!trace_file_is_open(&file))
		file.fd = -1;
	if (file.fd < 0 || strcmp(path, file_path) != 0) {
		struct trace_file opened;

		ret = trace_file_open(&opened, path);
		if (ret)
			return ret;
		if (file.fd >= 0) {
			log_flush();
			close(file.fd);
		}
		file = opened;
		memcpy(file_path, path, strlen(path) + 1);
		process = 0;
	}
	if (!process)
		begin_generation();
	return 0;
}

bool log_awaits_sharing(const char *pattern)
{
	return file.fd < 0 && !strstr(pattern, "%p");
}

void log_forget_parent(void)
{
	pthread_mutex_init(&trace_lock, NULL);
	pthread_cond_init(&trace_has_events, NULL);
	length = 0;
	process = 0;
	lost_to = 0;
}
