// Fused multiply-add. It rounds once, so both operations must allow contraction.

def product : Macro<(args $x, $y), (G_FMUL:$product contract, $x, $y)>;
def fused : Macro<(args $x, $y, $z), (G_FMA (keep fast, $root, $product), $x, $y, $z)>;

class Fusion<dag from, dag to, dag conditions = (when)>
    : Rule<from, to, (when (or (one_use $product), (prefers "AggressiveFusion", $root)),
                           (prefers "FusedMultiplyAdd", $root), conditions)>;
class ExtendedFusion<dag from, dag to> : Fusion<from, to, (prefers "FusionThroughExtension", $root)>;

// x * y + z, x * y - z, z - x * y, -(x * y) - z
def fuse_fadd : Fusion<(G_FADD contract, (product $x, $y), $z), (fused $x, $y, $z)>;
def fuse_fsub : Fusion<(G_FSUB contract, (product $x, $y), $z), (fused $x, $y, (G_FNEG $z))>;
def fuse_fsub_product : Fusion<(G_FSUB contract, $z, (product $x, $y)), (fused (G_FNEG $x), $y, $z)>;
def fuse_fsub_negated : Fusion<(G_FSUB contract, (one_use (G_FNEG (product $x, $y))), $z),
                               (fused (G_FNEG $x), $y, (G_FNEG $z))>;

// The same, with the product in a narrower type.
def fuse_extended_fadd : ExtendedFusion<(G_FADD contract, (G_FPEXT (product $x, $y)), $z),
                                        (fused (G_FPEXT $x), (G_FPEXT $y), $z)>;
def fuse_extended_fsub : ExtendedFusion<(G_FSUB contract, (G_FPEXT (product $x, $y)), $z),
                                        (fused (G_FPEXT $x), (G_FPEXT $y), (G_FNEG $z))>;
def fuse_extended_fsub_product : ExtendedFusion<(G_FSUB contract, $z, (G_FPEXT (product $x, $y))),
                                                (fused (G_FNEG (G_FPEXT $x)), (G_FPEXT $y), $z)>;
def fuse_extended_fsub_negated : ExtendedFusion<(G_FSUB contract, (G_FPEXT (G_FNEG (product $x, $y))), $z),
                                                (fused (G_FNEG (G_FPEXT $x)), (G_FPEXT $y), (G_FNEG $z))>;

// (a * b + x * y) + z -> a * b + (x * y + z), which also regroups the sum. The new partial sum may be infinite.
def regrouped : Macro<(args $x, $y, $z), (G_FMA contract, $x, $y, $z)>;
def fuse_into_chain : Fusion<
  (G_FADD contract, reassoc, (one_use (G_FMA contract, reassoc, $a, $b, (product $x, $y))), $z),
  (regrouped $a, $b, (regrouped $x, $y, $z))>;
def fuse_extended_into_chain : ExtendedFusion<
  (G_FADD contract, reassoc, (one_use (G_FMA contract, reassoc, $a, $b, (G_FPEXT (product $x, $y)))), $z),
  (regrouped $a, $b, (regrouped (G_FPEXT $x), (G_FPEXT $y), $z))>;
