namespace tally {
struct Origin {
    long start = 5;
};

template <class T> struct Counter : Origin {
    T count = 7;
    T advance(const T &step) {
        T next = start + count + step;
        return next; // stop here
    }
};
} // namespace tally

int main() { return tally::Counter<int>().advance(3) - 15; }
