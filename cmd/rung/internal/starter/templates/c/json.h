// A small reader of JSON. It trusts that the text is JSON, as a view always is.
//
// A Json points at a value's first character. What is not there is NULL, which
// every function takes: it reads as 0, false, or an empty list.

#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const char *Json;

// Runs the next statement for each item of a list: JSON_EACH(item, list) total += json_int(item);
#define JSON_EACH(item, list) for (Json item = json_first(list); item; item = json_next(item))

static inline const char *json_skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

// The character after a value.
static inline const char *json_end(Json at) {
    if (!strchr("\"[{", *at)) return at + strcspn(at, ",]} \t\r\n");
    int depth = 0;
    do {
        if (*at == '"') {
            for (at++; *at != '"'; at++) at += *at == '\\';
        }
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at++;
    } while (depth > 0);
    return at;
}

// The first item of a list. The items of an object are its keys and values in turn.
static inline Json json_first(Json list) {
    if (!list || (*list != '[' && *list != '{')) return NULL;
    Json item = json_skip_space(list + 1);
    return *item == ']' || *item == '}' ? NULL : item;
}

// The item after this one.
static inline Json json_next(Json item) {
    if (!item) return NULL;
    const char *after = json_skip_space(json_end(item));
    return *after == ',' || *after == ':' ? json_skip_space(after + 1) : NULL;
}

// An item of a list, counted from 0. It walks there from the start, so use JSON_EACH on a long list.
static inline Json json_at(Json list, int index) {
    Json item = json_first(list);
    while (index-- > 0) item = json_next(item);
    return item;
}

static inline int json_length(Json list) {
    int length = 0;
    JSON_EACH(item, list) length++;
    return length;
}

// Whether a value is the string that is written as text between its quotes.
static inline bool json_is(Json value, const char *text) {
    size_t length = strlen(text);
    return value && *value == '"' && strncmp(value + 1, text, length) == 0 && value[length + 1] == '"';
}

// An object's value for a key.
static inline Json json_get(Json object, const char *key) {
    for (Json name = json_first(object); name; name = json_next(json_next(name))) {
        if (json_is(name, key)) return json_next(name);
    }
    return NULL;
}

static inline int json_int(Json value) { return value ? atoi(value) : 0; }
static inline double json_double(Json value) { return value ? atof(value) : 0; }
static inline bool json_bool(Json value) { return value && *value == 't'; }

// Prints a value as it was written.
static inline void json_print(Json value) {
    if (value) fwrite(value, 1, json_end(value) - value, stdout);
    else fputs("null", stdout);
}

// Reads a line, or gives NULL at the end. The value and its parts last until the next call.
static inline Json json_read_line(FILE *file) {
    static char *line;
    static size_t room;
    size_t length = 0;
    do {
        if (length + 2 > room && !(line = (char *)realloc(line, room = 2 * room + 4096))) return NULL;
        if (!fgets(line + length, (int)(room - length), file)) break;
        length += strlen(line + length);
    } while (line[length - 1] != '\n');
    return length ? json_skip_space(line) : NULL;
}

#endif
