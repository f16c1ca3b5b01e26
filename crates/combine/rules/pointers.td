// Pointer arithmetic. Constants move outward, where a load or store adds them at no cost.

// (p + a) + b -> p + (a + b)
def ptr_add_constants : Rule<(G_PTR_ADD (G_PTR_ADD:$inner $p, const:$a), const:$b), (G_PTR_ADD $p, (add $a, $b)),
                             (when (or (one_use $inner), (keeps_addressing $a, $b)))>;

// (p + c) + i -> (p + i) + c
def ptr_add_constant_out_of_base : Rule<(G_PTR_ADD (one_use (G_PTR_ADD $p, const:$c)), $i),
                                        (G_PTR_ADD (G_PTR_ADD $p, $i), $c), (when (not (is_constant $i)))>;

// p + (i + c) -> (p + i) + c
def ptr_add_constant_out_of_index : Rule<(G_PTR_ADD $p, (one_use (G_ADD $i, const:$c))),
                                         (G_PTR_ADD (G_PTR_ADD $p, $i), $c)>;

def ptr_add_to_null : Rule<(G_PTR_ADD 0, $i), (G_INTTOPTR $i)>;

def inttoptr_of_ptrtoint : Rule<(G_INTTOPTR (G_PTRTOINT i64, $p)), (use $p)>;
def ptrtoint_of_inttoptr : Rule<(G_PTRTOINT (G_INTTOPTR i64:$x)), (use $x)>;

// int(p) + i -> int(p + i), where the sum becomes a pointer again. It may lead into another object than p, which
// would mislead alias analysis.
def inttoptr_of_sum : Rule<(G_INTTOPTR (one_use (G_ADD (G_PTRTOINT $p), $i))), (G_PTR_ADD $p, $i),
                           (when (not optimizing))>;

// (p + i) - p -> i
def distance_from_base : Rule<(G_SUB (G_PTRTOINT (G_PTR_ADD $p, $i)), (G_PTRTOINT $p)), (use $i)>;
