// `previous` is undefined on entry, so all that is known of it comes round the loop.

int array[4], other;

__attribute__((noinline)) int sum(long trips) {
    int *previous, total = 0;
    long i = 0;
    do {
        int *target = i == 0 ? &other : previous;
        array[0] = 1;
        *target = 7;
        total += array[0];
        previous = &array[i];
    } while (++i < trips);
    return total;
}

int main(void) { return sum(2) != 8; }
