// Answers each line with what the feature of that name gives.
#include <bits/stdc++.h>

#include "tree.hpp"

using namespace std;

extern "C" int twice(int);

static const map<string, int> built_before_main = {{"answer", 42}};

struct Guard {
    string &log;
    ~Guard() { log += "unwound "; }
};

template <class Try>
string caught(Try attempt) {
    try {
        attempt();
    } catch (const out_of_range &) {
        return "out_of_range";
    } catch (const invalid_argument &) {
        return "invalid_argument";
    } catch (const bad_alloc &) {
        return "bad_alloc";
    }
    return "nothing";
}

string containers() {
    priority_queue<int> heap;
    unordered_map<string, set<int>> sets;
    for (int n : {3, 1, 4, 1, 5}) heap.push(n), sets[n % 2 ? "odd" : "even"].insert(n);
    vector<int> order(sets["odd"].begin(), sets["odd"].end());
    ranges::sort(order, greater());
    ostringstream out;
    out << heap.top() << ' ' << order[1] << ' ' << built_before_main.at("answer") << ' ' << fixed << setprecision(2) << sqrt(2.0);
    out << ' ' << regex_replace("a1b22", regex("[0-9]+"), "#") << ' ' << mt19937(1)() << ' ' << twice(21);
    return out.str();
}

string own_throw() {
    string log;
    try {
        try {
            Guard guard{log};
            search(50);
        } catch (...) {
            throw;
        }
    } catch (const OutOfTime &e) {
        log += e.what();
    }
    return log;
}

string library_throws() {
    static char *volatile kept;
    return caught([] { (void)stoi("x"); }) + " " + caught([] { (void)vector<int>().at(1); }) + " " +
           caught([] { (void)string("a").substr(5); }) + " " + caught([] { kept = new char[1u << 30]; });
}

string clocks() {
    clock_t start = clock();
    auto until = chrono::steady_clock::now() + 2ms;
    while (chrono::steady_clock::now() < until) continue;
    return clock() > start ? "ticks" : "stands";
}

string data_file() {
    string word;
    ifstream("book.txt") >> word;
    return word;
}

int main() {
    const map<string, function<string()>> features = {
        {"containers", containers}, {"own throw", own_throw}, {"library throws", library_throws}, {"clocks", clocks},
        {"data file", data_file}, {"deep", [] { return to_string(descend(5000)); }},
        {"uncaught", []() -> string { throw runtime_error("nobody catches this"); }},
    };
    ios::sync_with_stdio(false);
    for (string line; getline(cin, line);) {
        assert(line.size() > 2);
        cout << quoted(features.at(line.substr(1, line.size() - 2))()) << endl;
    }
}
