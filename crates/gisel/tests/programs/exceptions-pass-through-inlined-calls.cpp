// Cleanups, handlers and rethrows of a callee that is inlined at an invoke, with the caller's own around them.

#define INLINE static inline __attribute__((always_inline))

static int trail;
struct Mark {
    int digit;
    ~Mark() { trail = trail * 10 + digit; }
};

__attribute__((noinline)) static void raise(int kind) {
    if (kind == 1) throw 1;
    if (kind == 2) throw 2.0;
    if (kind == 3) throw 'c';
    if (kind == 4) throw 4L;
}

INLINE int inner(int kind) {
    Mark mark{1};
    try {
        raise(kind);
    } catch (double) {
        return 20;
    } catch (char) {
        Mark again{2};
        throw;
    }
    return 10;
}

INLINE int middle(int kind) {
    Mark mark{3};
    raise(kind - 10);
    return inner(kind) + inner(0);
}

// Its types have other numbers than in the callees.
__attribute__((noinline)) static int outer(int kind) {
    int step = 0;
    try {
        Mark mark{4};
        step = 1;
        int first = middle(kind);
        step = 2;
        return first + middle(kind == 0 ? 11 : 0);
    } catch (char) {
        return 300 + step;
    } catch (int) {
        return 100 + step;
    }
}

static bool gives(int kind, int result, int marks) {
    trail = 0;
    try {
        return outer(kind) == result && trail == marks;
    } catch (long) {
        return result == -1 && trail == marks;
    }
}

int main() {
    return !(gives(0, 102, 11334) && gives(1, 101, 134) && gives(2, 50, 1131134) && gives(3, 301, 2134) &&
             gives(4, -1, 134) && gives(13, 301, 34));
}
