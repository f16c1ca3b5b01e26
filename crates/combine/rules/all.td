// The rules that every target gets. Where several apply, the first one here wins.

include "gisel/Combine.td"

include "rules/identities.td"
include "rules/undef.td"
include "rules/arithmetic.td"
include "rules/division.td"
include "rules/overflow.td"
include "rules/logic.td"
include "rules/shifts.td"
include "rules/rotates.td"
include "rules/bit_fields.td"
include "rules/casts.td"
include "rules/pointers.td"
include "rules/compares.td"
include "rules/selects.td"
include "rules/floats.td"
include "rules/fusion.td"
