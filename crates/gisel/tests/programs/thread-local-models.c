// Each model of thread-local storage, and the hardening that changes prologues.
// flags: -fPIC -fstack-protector-all

#define VARIABLE(name, model) _Thread_local long name[600] __attribute__((tls_model(model))) = {[599] = 7}

VARIABLE(general, "global-dynamic");
static VARIABLE(local, "local-dynamic");
VARIABLE(initial, "initial-exec");
static VARIABLE(fixed, "local-exec");

__attribute__((noinline)) long advance(long a, long b, double x) {
    general[599] += a, local[599] += b, initial[599] += a * b, fixed[599] += x;
    return a + b + x;
}

int main(void) {
    volatile long two = 2;
    if (advance(two, two + 1, two + 2) != 9) return 1;
    return general[599] != 9 || local[599] != 10 || initial[599] != 13 || fixed[599] != 11;
}
