// A small reader of JSON. It trusts that the text is JSON, as a view always is.
//
//     Json value(line);
//     int first = value["numbers"][0].integer();
//     for (const Json &item : value["numbers"]) total += item.integer();
//
// What is not there is null, which reads as 0, false, or an empty list.
// A Json points into its line, so the line must outlive it.

#pragma once

#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

class Json {
public:
    Json() = default;
    explicit Json(const std::string &line) { read(line.c_str()); }
    explicit Json(std::string &&line) = delete;

    // An object's value for a key.
    const Json &operator[](std::string_view key) const {
        for (const Json &item : items_) {
            if (item.key_ == key) return item;
        }
        return null();
    }

    // An item of a list, counted from 0.
    const Json &operator[](int index) const { return index >= 0 && index < length() ? items_[index] : null(); }

    int length() const { return static_cast<int>(items_.size()); }
    auto begin() const { return items_.begin(); }
    auto end() const { return items_.end(); }

    int integer() const { return std::atoi(text_.data()); }
    double number() const { return std::atof(text_.data()); }
    bool boolean() const { return text_ == "true"; }
    bool is_null() const { return text_ == "null"; }

    // What is written between a string's quotes.
    std::string string() const { return std::string(text_[0] == '"' ? text_.substr(1, text_.size() - 2) : ""); }

    // The value as JSON.
    std::string text() const { return std::string(text_); }

private:
    std::string_view key_, text_ = "null";
    std::vector<Json> items_;

    static const Json &null() {
        static const Json nothing{};
        return nothing;
    }

    static const char *skip(const char *at) { return at + std::strspn(at, ", \t\r\n"); }

    // Reads a value, with its key if it has one, and returns the character after it.
    const char *read(const char *at) {
        const char *start = at = skip(at);
        if (*at == '[' || *at == '{') {
            for (at = skip(at + 1); *at != ']' && *at != '}'; at = skip(at)) at = items_.emplace_back().read(at);
            at++;
        } else if (*at == '"') {
            for (at++; *at != '"'; at++) at += *at == '\\';
            at++;
        } else {
            at += std::strcspn(at, ",]} \t\r\n");
        }
        text_ = std::string_view(start, at - start);
        if (*skip(at) != ':') return at;
        key_ = text_.substr(1, text_.size() - 2);
        return read(skip(at) + 1);
    }
};
