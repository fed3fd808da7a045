// contests NAME < INPUT: what a contestant would submit for each judge in benches/contests.
#include <array>
#include <functional>
#include <iostream>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>
using namespace std;

template <class T = long long> static T next() {
    T value;
    cin >> value;
    return value;
}

template <class T> static vector<T> many(int count) {
    vector<T> values(count);
    for (T& value : values) cin >> value;
    return values;
}

static void madmax() {
    int n = next(), m = next();
    vector<vector<pair<int, int>>> edges(n);
    while (m--) {
        int a = next() - 1, b = next() - 1;
        edges[a].push_back({b, next<char>() - 'a'});
    }
    vector<int> known(n * n * 26);
    function<bool(int, int, int)> wins = [&](int mine, int theirs, int last) {
        int& value = known[(mine * n + theirs) * 26 + last];
        if (value) return value > 0;
        for (auto [to, letter] : edges[mine])
            if (letter >= last && !wins(theirs, to, letter)) return (value = 1) > 0;
        return (value = -1) > 0;
    };
    for (int i = 0; i < n; i++, cout << '\n')
        for (int j = 0; j < n; j++) cout << "BA"[wins(i, j, 0)];
}

static void prefixes() {
    int n = next(), k = next();
    vector<array<int, 26>> trie(1);
    while (n--) {
        int at = 0;
        for (char c : next<string>()) {
            if (!trie[at][c - 'a']) trie[at][c - 'a'] = trie.size(), trie.emplace_back();
            at = trie[at][c - 'a'];
        }
    }
    vector<char> can_win(trie.size()), can_lose(trie.size());
    for (int at = trie.size(); at--;) {
        bool is_leaf = true;
        for (int child : trie[at])
            if (child) is_leaf = false, can_win[at] |= !can_win[child], can_lose[at] |= !can_lose[child];
        can_lose[at] |= is_leaf;
    }
    cout << (can_win[0] && (can_lose[0] || k % 2) ? "First\n" : "Second\n");
}

static void permutation() {
    int n = next();
    vector<int> a = many<int>(n), place(n + 1);
    for (int i = 0; i < n; i++) place[a[i]] = i;
    string winner(n, 'B');
    for (int value = n; value; value--)
        for (int j = place[value] % value; j < n; j += value)
            if (a[j] > value && winner[j] == 'B') winner[place[value]] = 'A';
    cout << winner << '\n';
}

static void word_chain() {
    auto words = many<string>(next());
    int n = words.size();
    vector<int> winning_starts(1 << n);
    for (int left = 1; left < 1 << n; left++)
        for (int i = 0; i < n; i++)
            if (left >> i & 1 && !(winning_starts[left ^ 1 << i] >> (words[i].back() - 'a') & 1))
                winning_starts[left] |= 1 << (words[i][0] - 'a');
    cout << (winning_starts.back() ? "First\n" : "Second\n");
}

static void remove_pairs() {
    int n = next();
    auto sides = many<int>(2 * n);
    vector<char> wins(1 << n);
    for (int left = 0; left < 1 << n; left++)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < j; i++)
                if (left >> i & left >> j & 1 && (sides[2 * i] == sides[2 * j] || sides[2 * i + 1] == sides[2 * j + 1]))
                    wins[left] |= !wins[left ^ 1 << i ^ 1 << j];
    cout << (wins.back() ? "Takahashi\n" : "Aoki\n");
}

static int grundy(int pile, long long used) {
    static map<pair<int, long long>, int> known;
    if (auto it = known.find({pile, used}); it != known.end()) return it->second;
    long long seen = 0;
    for (int t = 1; t <= pile; t++)
        if (!(used >> t & 1)) seen |= 1LL << grundy(pile - t, (used | 1LL << t) & ((2LL << (pile - t)) - 1));
    return known[{pile, used}] = __builtin_ctzll(~seen);
}

static void no_repeats() {
    int sum = 0;
    for (int n = next(); n--;) sum ^= grundy(next(), 0);
    cout << (sum ? "NO\n" : "YES\n");
}

static void many_nims() {
    for (int cases = next(); cases--;) {
        int sum = 0;
        for (int n = next(); n--;) sum ^= next() % 4;
        cout << (sum ? "first\n" : "second\n");
    }
}

static bool wins_flips(string& row) {
    static unordered_map<string, bool> known;
    if (auto it = known.find(row); it != known.end()) return it->second;
    bool wins = false;
    for (size_t i = 0; i + 1 < row.size() && !wins; i++)
        if (row[i] == '+' && row[i + 1] == '+') {
            row[i] = row[i + 1] = '-';
            wins = !wins_flips(row);
            row[i] = row[i + 1] = '+';
        }
    return known[row] = wins;
}

static void flip() {
    string row = next<string>();
    cout << (wins_flips(row) ? "true\n" : "false\n");
}

static void smart_boy() {
    auto words = many<string>(next());
    set<string> won;
    for (size_t len = 30; len; len--)
        for (const string& word : words)
            for (size_t at = 0; at + len <= word.size(); at++)
                if (!won.count(word.substr(at, len))) won.insert({word.substr(at + 1, len - 1), word.substr(at, len - 1)});
    cout << (won.count("") ? "First\n" : "Second\n");
}

static void exchange() {
    int n = next(), m = next(), count = n + m + next();
    auto cards = many<int>(count);
    vector<signed char> known(1 << 2 * count);
    function<bool(int, int)> wins = [&](int mine, int theirs) {
        signed char& value = known[mine << count | theirs];
        if (value) return value > 0;
        for (int i = 0; i < count; i++) {
            if (!(mine >> i & 1)) continue;
            bool is_won = !wins(theirs, mine ^ 1 << i);
            for (int j = 0; j < count && !is_won; j++)
                is_won = !((mine | theirs) >> j & 1) && cards[j] < cards[i] && !wins(theirs, mine ^ 1 << i ^ 1 << j);
            if (is_won) return (value = 1) > 0;
        }
        return (value = -1) > 0;
    };
    cout << (wins((1 << n) - 1, ((1 << m) - 1) << n) ? "Takahashi\n" : "Aoki\n");
}

int main(int, char** argv) {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    map<string, void (*)()>{
        {"madmax", madmax}, {"prefixes", prefixes}, {"permutation", permutation}, {"word-chain", word_chain},
        {"remove-pairs", remove_pairs}, {"no-repeats", no_repeats}, {"many-nims", many_nims}, {"flip", flip},
        {"smart-boy", smart_boy}, {"exchange", [] { exchange(); }},
    }.at(argv[1])();
}
