// Divisions that need no multiplier. src/native/division.rs takes the other constants.

def udiv_power_of_two : Rule<(G_UDIV $x, const:$c), (G_LSHR (keep exact), $x, (log2 $c)), (when (is_power_of_two $c))>;
def urem_power_of_two : Rule<(G_UREM $x, const:$c), (G_AND $x, (sub $c, 1)), (when (is_power_of_two $c))>;

// x / (1 << n) -> x >> n
def udiv_shifted_one : Rule<(G_UDIV $x, (G_SHL 1, $n)), (G_LSHR $x, $n)>;
def urem_shifted_one : Rule<(G_UREM $x, (G_SHL:$divisor 1, $n)), (G_AND $x, (G_ADD $divisor, -1))>;

// A divisor with its top bit set goes in at most once.
def udiv_large : Rule<(G_UDIV $x, const:$c), (G_ZEXT (G_ICMP uge, $x, $c)), (when (slt $c, 0))>;

def sdiv_all_ones : Rule<(G_SDIV $x, -1), (G_NEG $x)>;
def srem_all_ones : Rule<(G_SREM $x, -1), (use 0)>;
def sdiv_minimum : Rule<(G_SDIV $x, signed_min:$c), (G_ZEXT (G_ICMP eq, $x, $c))>;

def sdiv_exact_power_of_two : Rule<(G_SDIV exact, $x, const:$c), (G_ASHR exact, $x, (log2 $c)),
                                   (when (is_power_of_two $c), (sgt $c, 0))>;

def sdiv_of_non_negative : Rule<(G_SDIV $x, $y), (G_UDIV (keep exact), $x, $y),
                                (when (is_non_negative $y), (is_non_negative $x))>;
def srem_of_non_negative : Rule<(G_SREM $x, $y), (G_UREM $x, $y), (when (is_non_negative $y), (is_non_negative $x))>;

// x, plus 2^k - 1 if it is negative, so that dropping k bits rounds toward zero.
def biased : Macro<(args $x, $k), (G_ADD $x, (G_LSHR (G_ASHR $x, (sub $k, 1)), (sub (width $x), $k)))>;

def sdiv_power_of_two : Rule<(G_SDIV $x, const:$c), (G_ASHR (biased $x, (log2 $c)), (log2 $c)),
                             (when (is_power_of_two $c), (sgt $c, 0), (ne $c, 1))>;
def sdiv_negative_power_of_two : Rule<(G_SDIV $x, const:$c), (G_NEG (G_ASHR (biased $x, (log2 $c)), (log2 $c))),
                                      (when (is_power_of_two (neg $c)), (slt $c, -1))>;
def srem_power_of_two : Rule<(G_SREM $x, const:$c), (G_SUB $x, (G_AND (biased $x, (log2 $c)), (neg $c))),
                             (when (is_power_of_two $c), (ne $c, 1))>;
