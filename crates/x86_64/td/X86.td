// The x86-64 target.

include "gisel/Target.td"

include "features.td"
include "registers.td"
include "formats.td"

include "instructions/integer.td"
include "instructions/bits.td"
include "instructions/control.td"
include "instructions/x87.td"
include "instructions/vector_formats.td"
include "instructions/float.td"
include "instructions/packed.td"
include "instructions/avx.td"
include "instructions/assembly_only.td"
include "instructions/pseudos.td"
include "intrinsics.td"

include "patterns/fragments.td"
include "patterns/memory.td"
include "patterns/arithmetic.td"
include "patterns/bits.td"
include "patterns/compares.td"
include "patterns/float.td"
include "patterns/vectors.td"
