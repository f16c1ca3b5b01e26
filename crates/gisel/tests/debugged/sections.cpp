#define LIMIT (40 + 2)

namespace outer {
namespace {
int hidden = 3;
}
struct Pair {
    int first;
    long second;
    static int count;
};
int Pair::count = 1;
} // namespace outer

__thread int own = 5;
volatile int sink;

__attribute__((noinline)) void consume(long value) {
    sink = value + outer::hidden++; // stop here
}

static inline void twice(int step) {
    int doubled = step * 2;
    consume(doubled);
    sink = doubled;
}

__attribute__((noinline)) int work(int depth, outer::Pair pair) {
    twice(depth + pair.first);
    return pair.second + own;
}

int main() {
    sink = work(LIMIT, {1, 2});
    return 0;
}
