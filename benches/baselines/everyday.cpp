// everyday GAME N: the bottom-up table for a game in benches/everyday. Prints the start's value.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>
using std::max, std::min, std::vector;
template <class T> using Grid = vector<vector<T>>;

static long worth(long i) { return (i * i * 7919 + 13 * i) % 1009; }

static vector<int> sums_of(int n, int less) {
    vector<int> sums(n + 1);
    for (int i = 0; i < n; i++) sums[i + 1] = sums[i] + worth(i) - less;
    return sums;
}

static long either_end(int n) {
    auto sums = sums_of(n, 504);
    Grid<int> dp(n + 1, vector<int>(n + 1));
    for (int l = n - 1; l >= 0; l--)
        for (int r = l + 1; r <= n; r++) {
            int best = INT_MIN;
            for (int k = 1; k <= r - l; k++)
                best = max({best, sums[l + k] - sums[l] - dp[l + k][r], sums[r] - sums[r - k] - dp[l][r - k]});
            dp[l][r] = best;
        }
    return dp[0][n];
}

static long three_stones(int n) {
    vector<int> dp(n + 1);
    for (long at = n - 1; at >= 0; at--) {
        int best = INT_MIN, sum = 0;
        for (int k = 1; k <= 3 && at + k <= n; k++) {
            sum += ((at + k - 1) * 7919 >> 3 & 1023) - 512;
            best = max(best, sum - dp[at + k]);
        }
        dp[at] = best;
    }
    return dp[0];
}

static long grid_walk(int n) {
    auto square = [](long r, long c) { return (r * r + 3 * c * r + c) >> 2 & 1 ? 1 : -1; };
    Grid<int> dp(n, vector<int>(n));
    for (int r = n - 1; r >= 0; r--)
        for (int c = n - 1; c >= 0; c--) {
            int best = r == n - 1 && c == n - 1 ? 0 : INT_MIN;
            if (r + 1 < n) best = max(best, square(r + 1, c) - dp[r + 1][c]);
            if (c + 1 < n) best = max(best, square(r, c + 1) - dp[r][c + 1]);
            dp[r][c] = best;
        }
    return dp[0][0];
}

static long coin_stack(int n) {
    auto sums = sums_of(n, 0);
    Grid<int> dp(n + 1, vector<int>(n + 1));
    for (int taken = n - 1; taken >= 0; taken--)
        for (int last = 1; last <= max(taken, 1); last++) {
            int best = INT_MIN;
            for (int k = 1; k <= min(2 * last, n - taken); k++)
                best = max(best, sums[taken + k] - sums[taken] - dp[taken + k][k]);
            dp[taken][last] = best;
        }
    return dp[0][1];
}

static long digits(int n) {
    vector<int> dp(n + 1, INT_MAX);
    dp[0] = 0;
    for (int x = 1; x <= n; x++)
        for (int rest = x; rest; rest /= 10)
            if (rest % 10) dp[x] = min(dp[x], dp[x - rest % 10] + 1);
    return dp[n];
}

static long tour(int n) {
    Grid<int> road(n, vector<int>(n));
    for (int i = 0; i < n * n; i++) road[i / n][i % n] = worth(i);
    vector<int> dp(size_t(n) << n);
    for (long seen = (1 << n) - 3; seen > 0; seen -= 2)
        for (int town = 0; town < n; town++) {
            if (!(seen >> town & 1)) continue;
            int best = INT_MAX;
            for (int to = 0; to < n; to++)
                if (!(seen >> to & 1)) best = min(best, road[town][to] + dp[(seen | 1 << to) * n + to]);
            dp[seen * n + town] = best;
        }
    return dp[n];
}

static long knapsack(int n) {
    Grid<int> dp(n + 1, vector<int>(100001));
    for (int i = n - 1; i >= 0; i--) {
        int weight = worth(i) + 1, value = worth(i + n);
        for (int room = 0; room <= 100000; room++) {
            dp[i][room] = dp[i + 1][room];
            if (weight <= room) dp[i][room] = max(dp[i][room], value + dp[i + 1][room - weight]);
        }
    }
    return dp[0][100000];
}

static long three_heaps(int n) {
    vector<Grid<int>> g(n + 1, Grid<int>(n + 1, vector<int>(n + 1)));
    vector<int> seen(4 * n + 2, -1);
    for (int a = 0, stamp = 0; a <= n; a++)
        for (int b = 0; b <= n; b++)
            for (int c = 0; c <= n; c++, stamp++) {
                for (int t = 1; t <= a; t++) seen[g[a - t][b][c]] = stamp;
                for (int t = 1; t <= b; t++) seen[g[a][b - t][c]] = stamp;
                for (int t = 1; t <= c; t++) seen[g[a][b][c - t]] = stamp;
                for (int t = 1; t <= min({a, b, c}); t++) seen[g[a - t][b - t][c - t]] = stamp;
                while (seen[g[a][b][c]] == stamp) g[a][b][c]++;
            }
    return g[n][n][n - 1];
}

static long strip(int n) {
    vector<int> g(n + 1), seen(2 * n + 2, -1);
    for (int size = 0; size <= n; size++) {
        int rest = size - 1 - size % 3;
        for (int at = 0; at <= rest; at++) seen[g[at] ^ g[rest - at]] = size;
        while (seen[g[size]] == size) g[size]++;
    }
    return g[n];
}

// A win in d moves is FAR - d, and a loss its negative.
static const int FAR = 1 << 30;
static int after(int best) { return best == INT_MIN ? -FAR : best > 0 ? best - 1 : best + 1; }

static long queen(int n) {
    Grid<int> dp(n + 1, vector<int>(n + 1));
    for (int x = 0; x <= n; x++)
        for (int y = 0; y <= n; y++) {
            int best = INT_MIN;
            for (int t = 1; t <= x; t++) best = max(best, -dp[x - t][y]);
            for (int t = 1; t <= y; t++) best = max(best, -dp[x][y - t]);
            for (int t = 1; t <= min(x, y); t++) best = max(best, -dp[x - t][y - t]);
            dp[x][y] = after(best);
        }
    return FAR - abs(dp[n][n - 1]);
}

static long two_hands(int n) {
    const int takes[2][3] = {{1, 4, 6}, {2, 3, 7}};
    vector<Grid<int>> dp(2, Grid<int>(n + 1, vector<int>(n + n / 2 + 1)));
    for (int a = 0; a <= n; a++)
        for (int b = 0; b <= n + (n - a) / 2; b++)
            for (int who = 0; who < 2; who++) {
                int best = INT_MIN;
                for (int t : takes[who])
                    if (t <= a) best = max(best, -dp[1 - who][a - t][b]);
                for (int t : takes[1 - who])
                    if (t <= b) best = max(best, -dp[1 - who][a][b - t]);
                if (a >= 2) best = max(best, -dp[1 - who][a - 2][b + 1]);
                dp[who][a][b] = after(best);
            }
    return FAR - abs(dp[0][n][n]);
}

int main(int, char** argv) {
    const std::map<std::string, long (*)(int)> games = {
        {"either-end", either_end}, {"three-stones", three_stones}, {"grid-walk", grid_walk},
        {"coin-stack", coin_stack}, {"digits", digits}, {"tour", tour}, {"knapsack", knapsack},
        {"three-heaps", three_heaps}, {"strip", strip}, {"queen", queen}, {"two-hands", two_hands}};
    printf("%ld\n", games.at(argv[1])(atoi(argv[2])));
}
