// The AArch64 target.

include "gisel/Target.td"

include "features.td"
include "registers.td"
include "formats.td"

include "instructions/integer.td"
include "instructions/control.td"
include "instructions/memory.td"
include "instructions/float.td"
include "instructions/vector_formats.td"
include "instructions/vector_integer.td"
include "instructions/vector_float.td"
include "instructions/vector_moves.td"
include "instructions/crypto.td"
include "instructions/pseudos.td"

include "intrinsics.td"
include "patterns/fragments.td"
include "patterns/memory.td"
include "patterns/arithmetic.td"
include "patterns/bits.td"
include "patterns/conditions.td"
include "patterns/float.td"
include "patterns/vectors.td"
include "patterns/lanes.td"
